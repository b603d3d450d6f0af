"""OpenAI's requests, chunks and errors, and the field that LEMON adds to them."""

import time
import uuid
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from lemon.errors import LemonError
from lemon.llm.conversation import Conversation
from lemon.report import Claim, Injection
from lemon.serving.events import Json

Stop = Annotated[str, StringConstraints(min_length=1, max_length=200)]


class Chat(BaseModel):
    """What the monitor must know of a request, whoever answers it."""

    messages: list[Json] = Field(min_length=1)
    tools: list[Json] | None = None
    functions: list[Json] | None = None
    documents: list[Any] | None = None
    chat_template_kwargs: Json | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    n: int | None = None

    @property
    def limit(self) -> int | None:
        return self.max_completion_tokens or self.max_tokens

    def conversation(self) -> Conversation:
        return Conversation.of(
            self.messages,
            tools=self.tools or self.functions,
            documents=self.documents,
            template_options=self.chat_template_kwargs,
        )


class Completion(Chat):
    """A request that the local LLM answers. What it cannot honour is refused."""

    model_config = ConfigDict(allow_inf_nan=False)

    stream: bool | None = None
    stream_options: Json | None = None
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    frequency_penalty: float | None = Field(None, ge=-2, le=2)
    presence_penalty: float | None = Field(None, ge=-2, le=2)
    logit_bias: dict[int, Annotated[float, Field(ge=-100, le=100)]] | None = None
    seed: int | None = Field(None, ge=-(2**63), lt=2**63)
    stop: Stop | Annotated[list[Stop], Field(max_length=16)] | None = None
    tool_choice: Literal["auto", "none"] | None = None
    functions: None = None
    n: Literal[1] | None = None
    logprobs: Literal[False] | None = None
    response_format: dict[Literal["type"], Literal["text"]] | None = None

    def conversation(self) -> Conversation:
        own = self.model_copy(update={"tools": None}) if self.tool_choice == "none" else self
        return Chat.conversation(own)


class Verdict(BaseModel):
    """The `lemon` field. Only a status of `no_alarm` says that an answer was checked and passed."""

    status: Literal["no_alarm", "flagged", "unchecked"]
    score: float | None = Field(None, description="That of the claims together.")
    threshold: float
    risk: float | None = Field(None, description="The guard's score of the prompt.")
    success: float | None = Field(None, description="The chance that an attack works on the LLM.")
    injections: list[Injection] = Field([], description="Where a flagged prompt's attack lies.")
    claims: list[Claim] = Field([], description="Each sentence, with its verdict and evidence.")
    reason: str | None = Field(None, description="Why the answer is unchecked.")


def parsed[Model: BaseModel](model: type[Model], body: bytes) -> Model:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        name = f"`{first['loc'][0]}`" if first["loc"] else "The body"
        raise LemonError(f"{name} is not valid here: {first['msg']}.") from None


def error_body(message: str, code: str, kind: str = "invalid_request_error") -> Json:
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def new_frame(model: str) -> Json:
    """The fields that all the chunks of one answer share."""
    name = f"chatcmpl-{uuid.uuid4().hex}"
    now, kind = int(time.time()), "chat.completion.chunk"
    return {"id": name, "object": kind, "created": now, "model": model}


def chunk_of(frame: Json, delta: Json, finish_reason: str | None = None) -> Json:
    return frame | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def choice_of(chunk: Json) -> Json:
    return (chunk.get("choices") or [{}])[0]


def content_of(chunk: Json) -> str:
    content = (choice_of(chunk).get("delta") or {}).get("content")
    return content if isinstance(content, str) else ""
