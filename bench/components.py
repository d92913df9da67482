"""Shows the scripts of a Vue or Svelte component to a server that knows only TypeScript."""

import re

SCRIPT = re.compile(r"""(<script\b(?:[^>"']|"[^"]*"|'[^']*')*>)(.*?)(?=</script>)""", re.DOTALL)


def is_component(path: str) -> bool:
    return path.endswith((".vue", ".svelte"))


def scripts_of(text: str) -> str:
    """The text with blanks for all else, so that every place stays."""
    letters = list(re.sub(r"[^\n]", " ", text))
    for script in SCRIPT.finditer(text):
        letters[script.start(2) : script.end(2)] = script[2]
    return "".join(letters)
