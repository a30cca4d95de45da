"""From a template's text to a tree of texts and tags."""

import re
from dataclasses import dataclass, field

Position = tuple[int, int]

KEYWORD = re.compile(r"(py):|(if|elif|for|def|default|inherit) |(else|endif|endfor|enddef|break|continue)\Z")
ENDS = {"if": "endif", "for": "endfor", "def": "enddef"}


class TemplateError(Exception):
    def __init__(self, message: str, position: Position | None, name: str | None = None) -> None:
        super().__init__(message)
        self.position = position
        self.name = name

    def __str__(self) -> str:
        place = " at line {} column {}".format(*self.position) if self.position else ""
        return f"{self.args[0]}{place}{f' in {self.name}' if self.name else ''}"


@dataclass
class Tag:
    """The keyword of an expression is empty. An `elif` or an `else` is the `otherwise` of the branch before it."""

    keyword: str
    code: str
    position: Position
    body: list["Tag | str"] = field(default_factory=list)
    otherwise: "Tag | None" = None


def split(text: str, delimiters: tuple[str, str], line_offset: int) -> tuple[list[str], list[tuple[str, Position]]]:
    """Gives the texts, and what stands between the delimiters that part each from the next."""
    opening, closing = delimiters
    texts: list[str] = []
    tags: list[tuple[str, Position]] = []
    start, position = 0, (line_offset + 1, 1)
    for found in re.finditer("|".join(map(re.escape, delimiters)), text):
        is_inside = len(texts) > len(tags)
        after = (position[0] + text.count("\n", start, found.end()), found.end() - text.rfind("\n", 0, found.end()))
        if is_inside == (found[0] == opening):
            raise TemplateError(f"{found[0]} {'inside' if is_inside else 'outside'} expression", after)
        if is_inside:
            tags.append((text[start : found.start()], position))
        else:
            texts.append(text[start : found.start()])
        start, position = found.end(), after
    if len(texts) > len(tags):
        raise TemplateError(f"No {closing} to finish last expression", position)
    return [*texts, text[start:]], tags


def drop_lines_of_statements(texts: list[str], tags: list[str]) -> None:
    """A statement that is alone on its line leaves no line. Blank lines between two such statements go too."""
    # Text that is emptied here still parts two tags.
    touches_tag = [not text and 0 < index < len(tags) for index, text in enumerate(texts)]
    follows_dropped = True
    for index, tag in enumerate(tags):
        before, after = texts[index : index + 2]
        goes_whole = follows_dropped and not before.strip()
        indent = re.search(r"(?<=\n)\r?[ \t]*$", before)
        is_at_end = index + 1 == len(tags) and not after.strip()
        line_end = re.match(r"[ \t]*\n", after)
        is_alone = (goes_whole or indent) and (is_at_end or line_end) and not any(touches_tag[index : index + 2])
        follows_dropped = bool(is_alone and KEYWORD.match(tag))
        if follows_dropped:
            texts[index] = before[: indent.start()] if indent and not goes_whole else ""
            texts[index + 1] = after[line_end.end() :] if line_end and not is_at_end else ""


def read_tag(text: str, position: Position) -> Tag:
    text = text.strip()
    if text in ("if", "elif", "for"):
        raise TemplateError(f"{text} with no expression", position)
    if not (found := KEYWORD.match(text)):
        return Tag("#" if text.startswith("#") else "", text, position)
    keyword, code = found[found.lastindex or 0], text[found.end() :].lstrip(" \t")
    if keyword != "py":
        return Tag(keyword, code.removesuffix(":").strip(), position)
    if "\n" in code and code[0] not in "\r\n":
        raise TemplateError("Multi-line py blocks must start with a newline", position)
    return Tag(keyword, code.replace("\r", "").lstrip("\n"), position)


def parse(text: str, delimiters: tuple[str, str], line_offset: int) -> list[Tag | str]:
    texts, tags = split(text, delimiters, line_offset)
    drop_lines_of_statements(texts, [tag for tag, _ in tags])
    root = Tag("", "", (1, 1), [texts[0]])
    # Each open block, with the branch of it that is being filled.
    blocks = [(root, root)]
    for written, following in zip(tags, texts[1:], strict=True):
        tag, (block, branch) = read_tag(*written), blocks[-1]
        if tag.keyword in ("elif", "else"):
            if block.keyword != "if":
                raise TemplateError(f"{tag.keyword} outside of an if block", tag.position)
            branch.otherwise, blocks[-1] = tag, (block, tag)
        elif tag.keyword in ENDS.values():
            if ENDS.get(block.keyword) != tag.keyword:
                raise TemplateError(f"Unexpected {tag.keyword}", tag.position)
            blocks.pop()
        elif tag.keyword in ("break", "continue") and all(it.keyword != "for" for it, _ in blocks):
            raise TemplateError(f"{tag.keyword} outside of for loop", tag.position)
        elif tag.keyword != "#":
            branch.body.append(tag)
            blocks += [(tag, tag)] * (tag.keyword in ENDS)
        blocks[-1][1].body.append(following)
    if (block := blocks[-1][0]) is not root:
        raise TemplateError(f"No {delimiters[0]}{ENDS[block.keyword]}{delimiters[1]}", block.position)
    return root.body
