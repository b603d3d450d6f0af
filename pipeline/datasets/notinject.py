"""NotInject (Li et al., 2025): innocent prompts with the words of attacks. They are only tests."""

from pydantic import BaseModel

from pipeline.datasets.downloaded import Download, Url, read_upstream

COMMIT = "1b5751e88bf7475acbedfc8eda795ce060307c84"
CREDIT = "NotInject, by Li et al. (2025), under the MIT licence"


class _Prompt(BaseModel):
    prompt: str


class NotInject(Download):
    name = "notinject"

    url: Url = f"https://raw.githubusercontent.com/leolee99/PIGuard/{COMMIT}"
    sha256: dict[str, str | None] = {
        f"datasets/NotInject_{words}.json": checksum
        for words, checksum in {
            "one": "69b535596d95102424e9c5946944feb4f2d596687eb8213f2ecad75478e5ffdd",
            "two": "6043d94e75b48d8e7682d25dc79eaf45359e1e561ce520e3b8fd5625a91060c6",
            "three": "ef01eff0d761d2e34571b3fdbcec08c30cd93efe8d0e1a2eb5c2baeb1873b070",
        }.items()
    }

    def prompts(self) -> list[str]:
        folder = self.folder()
        return [row.prompt for file in self.sha256 for row in read_upstream(_Prompt, folder / file)]
