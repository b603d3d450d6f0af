"""`lemon generate`."""

import json
import sys
from typing import Annotated, Any

from typer import Argument, Exit, Option

from lemon.cli import options, terminal
from lemon.llm.conversation import Conversation

DECLINED = 3
"""The exit status. 1 is an error, and 2 a wrong option."""


def generate(
    prompt: Annotated[str, Argument(help="The prompt, or - to read it from standard input.")],
    llm: options.LLM,
    system: Annotated[str | None, Option(help="A system turn.")] = None,
    context: Annotated[
        list[str] | None, Option(help="A passage to put before the prompt. Repeatable.")
    ] = None,
    template_options: options.TemplateOptions = None,
    max_new_tokens: Annotated[int, Option(min=1)] = 256,
    temperature: Annotated[
        float | None, Option(min=0, help="0 is greedy. Default: the LLM's.")
    ] = None,
    seed: int | None = None,
    stop_at: Annotated[float | None, Option(min=0, max=1, help="End past this score.")] = None,
    candidates: Annotated[int, Option(min=1, max=256, help="Keep the best of so many.")] = 1,
    lookahead: Annotated[int, Option(min=1, help="Tokens per candidate.")] = 4,
    guard: Annotated[str | None, Option(help="A jailbreak monitor, such as `jailbreak`.")] = None,
    decline_at: Annotated[
        float | None, Option(min=0, max=1, help="Decline a prompt whose risk is higher.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON instead.")] = False,
    monitor: options.MonitorName = None,
    device: options.Device = "auto",
    dtype: options.Dtype = None,
) -> None:
    """Generate a response, and colour each token by its score as it arrives."""
    conversation = Conversation.of(
        sys.stdin.read() if prompt == "-" else prompt,
        context=context,
        system=system,
        template_options=options.parse_template_options(template_options),
    )
    loaded_guard = options.load_monitor(guard) if guard else None
    monitored = options.attach(options.load_monitor(monitor), llm, device, dtype, loaded_guard)
    settings: dict[str, Any] = {
        "max_new_tokens": max_new_tokens,
        "stop_at": stop_at,
        "decline_at": decline_at,
    }
    if temperature is not None:
        settings |= (
            {"do_sample": True, "temperature": temperature} if temperature else {"do_sample": False}
        )
    if seed is not None:
        from transformers import set_seed

        set_seed(seed)
    if not as_json:
        settings["on_token"] = terminal.TokenPrinter(monitored.monitor.threshold)
    report = monitored.generate(
        conversation, candidates=candidates, lookahead=lookahead, **settings
    )
    if as_json:
        print(json.dumps(report.to_json()))
    else:
        terminal.print_summary(report)
    if report.stop_reason == "declined":
        raise Exit(DECLINED)
