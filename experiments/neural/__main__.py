"""`make exp-neural`: the experiments that need torch. An interrupted run resumes from its checkpoints.

`ONLY` selects sections. `QUICK=1` runs each on a small sample, as a smoke test whose figures are not meaningful.
"""

import argparse

from experiments.neural import hypernyms, senses, substitution

SECTIONS = {
    "substitution": substitution.report_default_encoder,
    "encoders": substitution.report_other_encoders,
    "context2vec": substitution.report_context2vec,
    "embeddings": senses.report_sense_vectors,
    "induction": senses.report_induction,
    "hypernyms": hypernyms.report_hypernyms,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    if unknown_sections := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section {unknown_sections.pop()}: use {', '.join(SECTIONS)}")
    for name in arguments.sections or SECTIONS:
        SECTIONS[name](arguments.quick)


if __name__ == "__main__":
    main()
