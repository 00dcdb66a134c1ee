"""The parts of a document as Markdown, with mathematics between dollars."""

import re
from collections.abc import Iterable, Sequence
from typing import assert_never

from symbound.render.formulas.fragment import after_break
from symbound.render.pages import passage as p
from symbound.render.pages.escaping import markdown_math, markdown_text


def markdown(parts: Sequence[p.Part], title: str = "", *, has_anchors: bool = True) -> str:
    blocks = [f"# {markdown_text(title)}"] if title else []
    return "\n\n".join([*blocks, *(_part(part, has_anchors) for part in parts)]) + "\n"


def _part(part: p.Part, has_anchors: bool) -> str:
    match part:
        case p.Heading(text, level, number):
            return f"{'#' * (level + 1)} {f'{number}. ' * bool(number)}{markdown_text(text)}"
        case p.Prose(pieces):
            return _passage(pieces)
        case p.Tabular(alignment, header, rows):
            rule = "|".join("--:" if side == "r" else "---" for side in alignment)
            return "\n".join([_table_row(header), f"|{rule}|", *map(_table_row, rows)])
        case p.Item():
            return _item(part, has_anchors)
    assert_never(part)


def _table_row(cells: Iterable[p.Inline]) -> str:
    return f"| {' | '.join(map(_inline, cells))} |"


def _item(item: p.Item, has_anchors: bool) -> str:
    heading = f'<a id="{item.anchor}"></a>' if has_anchors else ""
    heading += (
        f"**{item.word} {item.number}**" if item.is_numbered or has_anchors else f"**{item.word}**"
    )
    heading += f" ({markdown_text(item.remark)})" if item.remark else ""
    heading += f" {_inline(p.Code(item.name))}"
    heading += f" — *{markdown_text(item.mark).strip()}*" if item.mark else ""
    blocks = [heading, _passage(item.statement)]
    if item.proof:
        end = " ∎" if item.proof_heading != "Attempted proof" else ""
        blocks.append(_passage([p.Emphasis(f"{item.proof_heading}."), " ", *item.proof, end]))
    return "\n\n".join(blocks)


def _inline(piece: p.Inline) -> str:
    match piece:
        case str():
            return markdown_text(piece)
        case p.Math(tex):
            return f"${markdown_math(tex)}$"
        case p.Code(text):
            return f"`{text}`" if re.fullmatch(r"[\w' .,()=:-]+", text) else markdown_text(text)
        case p.Emphasis(text):
            return f"*{markdown_text(text)}*"
        case p.Reference(word, number, anchor):
            return f"[{f'{word} {number}'.strip()}](#{anchor})"
    assert_never(piece)


def _passage(pieces: Sequence[p.Piece]) -> str:
    paragraphs = [""]
    for piece in pieces:
        if isinstance(piece, p.Display):
            paragraphs += [f"$$\n{markdown_math(_display(piece))}\n$$", ""]
        elif isinstance(piece, p.Indented):
            paragraphs += [re.sub(r"(?m)^", "> ", _passage(piece.pieces)), ""]
        elif isinstance(piece, p.NewParagraph):
            paragraphs.append("")
        else:
            paragraphs[-1] += _inline(piece)
    return "\n\n".join(re.sub(" +", " ", text).strip() for text in paragraphs if text.strip())


def _display(display: p.Display) -> str:
    rows = display.rows
    if display.start is None:
        lines = [
            row.tex + (rf" \qquad {_reason(row.reason)}" if row.reason else "") for row in rows
        ]
        return lines[0] if len(lines) == 1 else _aligned(f"&{line}" for line in lines)
    lines = [f"&{row.tex}" + (f" && {_reason(row.reason)}" if row.reason else "") for row in rows]
    return _aligned([f"{after_break(display.start)} {lines[0]}", *lines[1:]])


def _aligned(lines: Iterable[str]) -> str:
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"


def _reason(reason: Sequence[p.Inline]) -> str:
    """Write a reason, with names as mathematics: MathJax and KaTeX differ on `_` in text."""

    def one(piece: p.Inline) -> str:
        if isinstance(piece, p.Math):
            return piece.tex
        if isinstance(piece, p.Reference):
            return one(f"{piece.word} {piece.number}".strip())
        if isinstance(piece, str):  # it may be a user's title
            return r"\text{" + re.sub(r"[^\w'’′“”().,:=+/–-]|_", " ", piece) + "}"
        return r"\mathtt{" + piece.text.replace("_", r"\_") + "}"

    return "".join(map(one, reason))
