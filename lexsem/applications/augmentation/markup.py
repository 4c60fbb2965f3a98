"""Finds the parts of a text that are not prose: code, markup, placeholders and annotated values."""

import re
from collections.abc import Iterator

type Span = tuple[int, int]

# Each pattern is searched on its own, since matches may overlap. Every repetition is bounded, so that a stray
# delimiter in a long line protects no more than it would in a short one.
_BRACES = r"\{ (?: [^{}] | \{[^{}]{0,300}\} ){1,1000}+ \}"
_BRACKETS = r"\[ (?: [^][] | \[[^][]{0,300}\] ){1,300}+ \]"
_PARENTHESES = r"\( (?: [^()] | \([^()]{0,300}\) ){0,1000}+ \)"
_PROSE_TAGS = "a|b|i|u|s|p|q|em|strong|small|div|span|li|td|th|h[1-6]|title|blockquote|font|center"
_TAG = re.compile(r"</?[A-Za-z][^<>]{0,2000}+>")
_INLINE_PATTERNS = {
    trigger: re.compile(pattern, re.VERBOSE)
    for trigger, pattern in {
        "<": rf"""<(code|pre|script|style)\b (?s:.{{0,5000}}?) </\1> | <!-- (?s:.{{0,5000}}?) -->
            | <(?!(?i:{_PROSE_TAGS})\b) (\w[\w:-]*+) [^<>]{{0,300}}+> .{{0,300}}? </\2>  # <city>New York</city>
            | {_TAG.pattern} | <[^<>]{{1,100}}+>""",
        "{": _BRACES,
        # A slot, a link with its target, or an annotated value: [big car](vehicle), (big car)[vehicle].
        "[": rf"(?:\([^()]{{1,300}}+\))? {_BRACKETS} (?:{_PARENTHESES})? | \[ [^][\n]{{1,300}}+ (?m:$)",
        # The two halves of one that a line break has split.
        "]": rf"(?m:^) [^][\n]{{1,300}}+ \] (?:{_PARENTHESES})?",
        "|": r"(?m:^) .{0,300} [ ]\|[ ] .{0,300} (?m:$)",  # a table row
        "import ": r"(?m:^) import[ ] .{1,300} [ ]from[ ] [\"']",
        "(": r"(?<=\w) \([^()]{1,200}+\)",  # the arguments of a call
        "`": r"(?<!`)(`++) (?s:.{1,500}?) (?<!`)\1(?!`)",
        "$": r"\$\$? [^$\s] [^$\n]{0,200}+ (?<!\s)\$(?!\d)",  # TeX mathematics
        "=": r"""(?<=\w) = (["']) [^"'\n]{1,300}+ \1""",
        "&": r"&\w+;",
        ":": r":\w+: | (?m:^) [ ]{0,20} [\w-]{1,40}+ :(?=[ ])",  # an emoji code; a speaker or a field name
        # A command-line option, and perhaps its value.
        "-": r"""(?<![^\s(\["'“‘,|/*_]) --?[A-Za-z][\w-]*+ (?:[ ](?:\w+|"[^"]{1,200}"|'[^']{1,200}'))?""",
    }.items()
}
# Paths, addresses, handles and identifiers.
_CODE_TOKEN = re.compile(r"(?<!\S)(?=\S*?(?:[/\\@#$%_=]|\w[.:(]\w|\w\(\)))\S+")
_CODE_TOKEN_SIGN = re.compile(r"[/\\@#$%_=.:(](?:(?<![.:(])|(?<=\w.)\S)")

_MAX_WRAPPED_LINE_LENGTH = 200

_FENCE = re.compile(r"[\s>]*+(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}+(?!.*`)|~{3,}+(?!.*~))")
_TILDE_UNDERLINE = re.compile(r"~{5,}\s*$")
# Each block that is not prose, by how its first line starts: the pattern that closes it.
_BLOCK_ENDS = {
    re.compile(rf"\s*+{start}", re.IGNORECASE): re.compile(end, re.IGNORECASE)
    for start, end in {
        **{rf"<{tag}\b": f"</{tag}>" for tag in ("code", "pre", "script", "style")},
        r"\$\$": r"\$\$",
        r"#\+begin_(src|example)": r"#\+end_(src|example)",
        r"\{%-? *(highlight|raw)\b": r"\{%-? *end(highlight|raw)",
        r"\\begin\{(verbatim|lstlisting|minted)": r"\\end\{(verbatim|lstlisting|minted)",
    }.items()
}
_COMMENT_END = re.compile("-->")
_BLANK_LINE = re.compile(r"^\s*$")
_ASCIIDOC_FENCE = re.compile(r"^-{4,}\s*$")
# Front matter, by its first line: the pattern that closes it. Its second line must look like an entry.
_FRONT_MATTER_ENDS = {
    re.compile(r"---\s*$"): re.compile(r"^(---|\.\.\.)\s*$"),
    re.compile(r"\+\+\+\s*$"): re.compile(r"^\+\+\+\s*$"),
    re.compile(r"\{\s*$"): re.compile(r"^\}\s*$"),
}
_FRONT_MATTER_ENTRY = re.compile(r"""\s*+(?:["']?[\w .-]++["']?[ ]?[:=]|#|\[[\w.]+\]|$)""")
_FIRST_HEADER_FIELD = re.compile(r"(Title|From|Subject|Date|Author|Received|Return-Path|Message-ID): ")
_HEADER_FIELD = re.compile(r"[A-Z][\w-]*: ")
_VERBATIM_LINE = re.compile(r"\s*+(?:\||\$ |\.\. [\w_-]+:|\[[^]^]+\]:\s)")  # table row, command, directive, link target
_INTERPRETER_PROMPT = re.compile(r"\s*+>>> ")
_DIRECTIVE = re.compile(r"\s*+\.\. [\w-]+::|.*::\s*$")  # in reStructuredText, which indents its content by any amount
_INDENT = re.compile(r" {4}|\t")
_PROSE_START = re.compile(r"""\s*+(?:["“'‘(—_*]*+(?:[A-Z][a-z]++(?![(=_\w])|[AIO]\b(?! ?=))|(?:[-*+]|\d+[.)]) )""")


class BlockScanner:
    """Recognises blocks that are not prose, a line at a time: front matter, code, and Markdown tables.

    `open_block_line` is the number of the line that opened a block that still awaits its closing delimiter, or None.
    """

    def __init__(self) -> None:
        self.open_block_line: int | None = None
        self._line_number = 0
        self._text_line_count = 0  # of the lines that are not blank
        self._last_text_line = ""
        self._follows_blank_line = False
        self._block_end: re.Pattern[str] | None = None
        self._is_in_header_fields = False
        self._is_in_directive = False
        self._is_in_indented_code = False

    def is_verbatim(self, line: str) -> bool:
        """Return whether the next `line` of the text must stay as it is."""
        self._line_number += 1
        is_blank = not line or line.isspace()
        if self._text_line_count == 1 and not self._follows_blank_line and _FRONT_MATTER_ENTRY.match(line):
            self._try_opening_front_matter()
        if self._block_end:
            is_verbatim = True
            if self._block_end.search(line):
                self._block_end = None
                self.open_block_line = None
        else:
            is_verbatim = not is_blank and self._is_verbatim_outside_blocks(line)
        if not is_blank:
            self._text_line_count += 1
            self._last_text_line = line
        self._follows_blank_line = is_blank
        return is_verbatim

    def _is_verbatim_outside_blocks(self, line: str) -> bool:
        """Return whether the non-blank `line`, which is in no open block, must stay as it is."""
        self._is_in_header_fields = self._continues_header_fields(line)
        if line[0].isspace():
            if self._is_in_directive or self._continues_indented_code(line):
                return True
        else:
            self._is_in_indented_code = False
            self._is_in_directive = "::" in line and bool(_DIRECTIVE.match(line))
        if "<!--" in line and "-->" not in line.rpartition("<!--")[2]:
            return self._open_block(_COMMENT_END)
        if line[0].isalpha():
            return self._is_in_header_fields
        return self._try_opening_block(line) or bool(_VERBATIM_LINE.match(line))

    def _continues_header_fields(self, line: str) -> bool:
        """Return whether `line` is a field at the top of an e-mail or a post. A corpus of "Subject: " lines is not."""
        if len(line) > _MAX_WRAPPED_LINE_LENGTH:
            return False
        if self._text_line_count == 0:
            return bool(_FIRST_HEADER_FIELD.match(line))
        field = _HEADER_FIELD.match(line) if self._is_in_header_fields and not self._follows_blank_line else None
        return field is not None and not self._last_text_line.startswith(field[0])

    def _continues_indented_code(self, line: str) -> bool:
        """Return whether the indented `line` is code: it must not start like prose, unless a colon introduces it."""
        starts_a_block = self._follows_blank_line or self._last_text_line.startswith("#")
        if starts_a_block and not self._is_in_indented_code and _INDENT.match(line) and not _FENCE.match(line):
            is_introduced = self._last_text_line.rstrip().endswith(":") and not self._last_text_line[0].isspace()
            self._is_in_indented_code = is_introduced or not _PROSE_START.match(line)
            return self._is_in_indented_code
        if self._follows_blank_line and _PROSE_START.match(line):
            self._is_in_indented_code = False
        return self._is_in_indented_code

    def _try_opening_front_matter(self) -> None:
        """Start a block if the previous line is an opening delimiter of front matter."""
        for start, end in _FRONT_MATTER_ENDS.items():
            if start.match(self._last_text_line):
                self._block_end = end
                self.open_block_line = self._line_number - 1

    def _try_opening_block(self, line: str) -> bool:
        """Start a block if `line` opens one, and return whether it does."""
        if fence := _FENCE.match(line):
            if self._text_line_count and not self._follows_blank_line and _TILDE_UNDERLINE.match(line):
                return False
            return self._open_block(re.compile(rf"^[\s>]*+{fence[1]}+\s*$"))
        if _ASCIIDOC_FENCE.match(line) and self._last_text_line.startswith("[source"):
            return self._open_block(_ASCIIDOC_FENCE)
        if _INTERPRETER_PROMPT.match(line):
            self._block_end = _BLANK_LINE
            return True
        for start, end in _BLOCK_ENDS.items():
            if (opening := start.match(line)) and not end.search(line, opening.end()):
                return self._open_block(end)
        return False

    def _open_block(self, block_end: re.Pattern[str]) -> bool:
        """Start a block that ends at a match of `block_end`. Return True, since its first line is verbatim."""
        self._block_end = block_end
        self.open_block_line = self._line_number
        return True


def find_markup_spans(text: str) -> Iterator[Span]:
    """Yield the spans of `text` that are not prose. They may overlap, and come in no order."""
    for trigger, pattern in _INLINE_PATTERNS.items():
        if trigger in text:
            yield from map(re.Match.span, pattern.finditer(text))
    has_unpaired_backtick = "`" in text and text.count("`") % 2 == 1
    if has_unpaired_backtick and "\n" not in text and len(text) <= _MAX_WRAPPED_LINE_LENGTH:
        # A line break has split a code span, and either half of this line may be the code.
        yield 0, len(text)
    if _CODE_TOKEN_SIGN.search(text):
        without_tags = _TAG.sub(lambda tag: " " * len(tag[0]), text)  # the slash of </b> is no path
        yield from map(re.Match.span, _CODE_TOKEN.finditer(without_tags))
    if "\n" in text or not text[:1].isalpha():
        scanner = BlockScanner()
        yield from (line.span() for line in re.finditer(r"(?m)^.*", text) if scanner.is_verbatim(line[0]))
