"""An LLM's context. Nothing is ever truncated to fit it."""

from transformers import PreTrainedModel

from lemon.errors import ContextError


def context_length(model: PreTrainedModel) -> int | None:
    return getattr(model.config.get_text_config(), "max_position_embeddings", None)


def check_fits(model: PreTrainedModel, prompt: int, response: int) -> None:
    context = context_length(model)
    if context and prompt + response > context:
        raise ContextError(
            f"The prompt ({prompt} tokens) and response ({response} tokens) are "
            f"{prompt + response} tokens long, but the LLM's context is {context}."
        )


def rescales_positions(model: PreTrainedModel) -> bool:
    """LongRoPE turns every position differently once any in the pass is past a length."""
    return "longrope" in str(getattr(model.config.get_text_config(), "rope_parameters", ""))
