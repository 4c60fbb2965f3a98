"""A scikit-learn transformer that augments texts."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from lexsem.errors import UsageError
from lexsem.lexicon import Lexicon, load


class Augmenter(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that applies `Lexicon.augment` to one column of English texts.

    It is stateless, so `transform` works without `fit`.

    Parameters
    ----------
    rate : float, default 0.15
        The maximum fraction of each text's words to replace, from 0 to 1. Any positive rate allows one edit.
    seed : int, default 0
        The random seed. A text gives the same result for the same seed, in any batch.
    protect : iterable of str, default ()
        Words and phrases that must not be replaced, in any inflection.
    lexicon : Lexicon, optional
        The source of the synonyms. The default is `lexsem.load()`.
    training_only : bool, default False
        If true, only `fit_transform` augments, so that a pipeline predicts from the original texts.

    Examples
    --------
    >>> import lexsem
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> pipeline = make_pipeline(lexsem.Augmenter(rate=1, training_only=True), CountVectorizer())
    >>> pipeline.fit(["Movies are here."])[-1].get_feature_names_out().tolist()
    ['are', 'films', 'here']
    """

    def __init__(
        self,
        rate: float = 0.15,
        seed: int = 0,
        protect: Iterable[str] = (),
        lexicon: Lexicon | None = None,
        training_only: bool = False,
    ) -> None:
        self.rate = rate
        self.seed = seed
        self.protect = protect
        self.lexicon = lexicon
        self.training_only = training_only

    def fit(self, texts: Any, y: Any = None) -> Self:
        """Do nothing, since the transformer has no state to fit.

        Parameters
        ----------
        texts : iterable of str, or array-like of shape (n_samples, 1)
            Ignored.
        y : array-like, optional
            Ignored.

        Returns
        -------
        Augmenter
            This transformer.

        Examples
        --------
        >>> import lexsem
        >>> lexsem.Augmenter(seed=1).fit(["Movies are here."])
        Augmenter(seed=1)
        """
        return self

    def fit_transform(self, texts: Any, y: Any = None) -> list[str]:
        """Augment training texts, whatever the value of `training_only`.

        Parameters
        ----------
        texts : iterable of str, or array-like of shape (n_samples, 1)
            The texts, such as a list, a Series or a DataFrame with one column.
        y : array-like, optional
            Ignored.

        Returns
        -------
        list of str
            One augmented text for each input text.

        Raises
        ------
        UsageError
            If `texts` is not one column of strings, or a parameter of the transformer is invalid.

        Examples
        --------
        >>> import lexsem
        >>> lexsem.Augmenter(rate=1, training_only=True).fit_transform(["Movies are here."])
        ['Films are here.']
        """
        lexicon = self.lexicon or load()
        results = lexicon.augment_batch(_get_text_column(texts), self.rate, self.seed, protect=self.protect)
        return [result.text for result in results]

    def transform(self, texts: Any) -> list[str]:
        """Augment texts, or return them unchanged if `training_only` is set.

        Parameters
        ----------
        texts : iterable of str, or array-like of shape (n_samples, 1)
            The texts, such as a list, a Series or a DataFrame with one column.

        Returns
        -------
        list of str
            One text for each input text.

        Raises
        ------
        UsageError
            If `texts` has more than one column, or `fit_transform` rejects it.

        Examples
        --------
        >>> import lexsem
        >>> lexsem.Augmenter(rate=1).transform(["Movies are here."])
        ['Films are here.']
        >>> lexsem.Augmenter(rate=1, training_only=True).transform(["Movies are here."])
        ['Movies are here.']
        """
        return list(_get_text_column(texts)) if self.training_only else self.fit_transform(texts)

    def __sklearn_is_fitted__(self) -> bool:
        return True


def _get_text_column(texts: Any) -> Any:
    """Return `texts` as a one-dimensional iterable. Iterating over a DataFrame would give its column names."""
    if getattr(texts, "ndim", 1) == 1:
        return texts
    if texts.shape[1:] != (1,):
        raise UsageError(f"expected one column of texts, not a table of shape {texts.shape}")
    return np.asarray(texts)[:, 0]
