"""The exceptions of lexsem. Each message is one line that names the cause and, where there is one, the repair."""

NO_ENCODER_MESSAGE = "this needs an encoder: pass encoder=True to lexsem.load, or --encoder to the command"


def format_missing_extra(libraries: str, extra: str) -> str:
    """Return the message for a feature that needs `libraries`, which the optional `extra` installs."""
    return f'this needs {libraries}: install lexsem with its `{extra}` extra, as in pip install ".[{extra}]"'


class LexsemError(Exception):
    """The base class of every error that lexsem raises deliberately.

    Examples
    --------
    >>> import lexsem
    >>> try:
    ...     lexsem.load("missing-pack")
    ... except lexsem.LexsemError as error:
    ...     print(error)
    missing-pack does not exist; ...
    """


class InputError(LexsemError):
    """An input file cannot be read in the expected format.

    Attributes
    ----------
    file : str
        The file's name.
    cause : str
        What is wrong with it.
    line : int or None
        The line number, from 1, if it is known.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.import_ppdb("missing.gz", "pack")
    Traceback (most recent call last):
    lexsem.errors.InputError: missing.gz: ...
    """

    def __init__(self, file: object, cause: str, line: int | None = None) -> None:
        super().__init__(str(file), cause, line)
        self.file = str(file)
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        location = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{location}: {self.cause}"


class PackError(LexsemError):
    """A pack is missing, damaged or locked, or lacks the part that a query needs.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().examples("bug", "virus")
    Traceback (most recent call last):
    lexsem.errors.PackError: the starter pack has no sentences; ...
    """


class OutputError(LexsemError):
    """An output file cannot be written.

    Examples
    --------
    >>> import lexsem
    >>> issubclass(lexsem.OutputError, lexsem.LexsemError)
    True
    """


class ClusterError(LexsemError):
    """A Dask cluster cannot be reached, or its workers cannot run the tasks.

    Examples
    --------
    >>> import lexsem
    >>> issubclass(lexsem.ClusterError, lexsem.LexsemError)
    True
    """


class ModelError(LexsemError):
    """A model cannot be downloaded or loaded, or the `neural` extra is not installed.

    Examples
    --------
    >>> import lexsem
    >>> issubclass(lexsem.ModelError, lexsem.LexsemError)
    True
    """


class DownloadError(LexsemError):
    """No URL of a resource returned the complete file.

    Examples
    --------
    >>> import lexsem
    >>> issubclass(lexsem.DownloadError, lexsem.LexsemError)
    True
    """


class UsageError(LexsemError, ValueError):
    """An argument has a value that lexsem does not accept. It is also a `ValueError`.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.load().paraphrases("bug", k=-1)
    Traceback (most recent call last):
    lexsem.errors.UsageError: k must be ...
    """


class RequestError(UsageError):
    """A sentence or target is invalid.

    Attributes
    ----------
    cause : str
        What is wrong with the request.
    place : int
        The request's index in its batch.

    Examples
    --------
    >>> import lexsem
    >>> try:
    ...     lexsem.load().substitutes_batch([("A bug.", "bug"), ("A bug.", "cat")])
    ... except lexsem.RequestError as error:
    ...     print(error.place)
    1
    """

    def __init__(self, cause: str, index: int, is_only_request: bool) -> None:
        super().__init__(cause, index, is_only_request)
        self.cause = cause
        self.place = index
        self._is_only_request = is_only_request

    def __str__(self) -> str:
        return self.cause if self._is_only_request else f"requests[{self.place}]: {self.cause}"


class SkippedInputWarning(UserWarning):
    """A file or a row of the input was skipped. The message names it and gives the reason.

    Examples
    --------
    >>> import lexsem
    >>> issubclass(lexsem.SkippedInputWarning, UserWarning)
    True
    """


class UnknownWordError(LexsemError, KeyError):
    """`vectors[word]` was used for a word that has no vector. It is also a `KeyError`.

    Examples
    --------
    >>> import lexsem
    >>> lexsem.Vectors(["cat"], [[1, 0]])["dog"]
    Traceback (most recent call last):
    lexsem.errors.UnknownWordError: ...
    """

    __str__ = LexsemError.__str__  # a KeyError would quote its message
