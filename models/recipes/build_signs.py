"""Trains signs.tflite.

It first trains a model without each signer, in .cache/signs/, and offers only the signs that those read well enough.
"""

from collections import defaultdict
from functools import partial

import click
import numpy as np

from handspell.signs.arbiter import SignArbiter
from handspell.signs.built_in import MODEL, BuiltInSigns
from handspell.spelling.classifier import Classifier
from handspell.spelling.speller import Speller
from handspell.training.examples import FLUENT_SIGNERS

from models.recipes import CACHE, near_misses, pinches, signs
from models.recipes.build_decoder import stocked
from models.recipes.caching import code_hash, data_hash, kept
from models.recipes.provenance import facts_of
from models.recipes.sign_takes import labelled_takes
from models.recipes.signs import CANDIDATES, make_windows, train
from models.recipes.split import Sources
from models.recipes.synthesis import acted_signs, choreography, filming, gestures, spelling
from models.recipes.synthesis.choreography import Handshapes
from models.recipes.synthesis.rendered_forms import exact_forms
from models.recipes.train_passes import stock_in

BAR = 0.85


def build(sources: Sources) -> None:
    real = stock_in(stocked(sources)).everyone
    # Words are generated from photos and single frames, so that no one in a sequence or a video is in them.
    shapes = Handshapes(real.of_signers(lambda signer: signer.startswith(("p", FLUENT_SIGNERS))) + exact_forms())
    takes = [take for take in labelled_takes(sources.data) if sources.allows(take.signer)]
    code = code_hash(signs, near_misses, pinches, acted_signs, choreography, spelling, gestures, filming)
    version = data_hash(real.poses) + code
    kept_windows = CACHE / "signs" / f"windows-{version}"
    windows = kept(kept_windows, partial(make_windows, shapes, takes))

    arbiter = SignArbiter(Speller(Classifier(), None))
    right: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for signer in sorted({take.signer for take in takes if take.text in CANDIDATES}):
        path = CACHE / "signs" / f"{signer}.tflite"
        if not path.exists() or path.stat().st_mtime < kept_windows.stat().st_mtime:
            train(windows, path, CANDIDATES, without=signer)
        arbiter.use([BuiltInSigns(CANDIDATES, path)])
        for take in takes:
            if take.signer == signer and take.text in CANDIDATES:
                right[take.text][signer].append(take.read_by(arbiter) == take.text)

    scores = {text: np.concatenate(list(right[text].values())).mean() for text in CANDIDATES if text in right}
    for text, score in scores.items():
        each = ", ".join(f"{signer} {np.mean(results):.0%}" for signer, results in right[text].items())
        click.echo(f"{text:<12}{score:6.1%}  {each}")
    offered = [text for text, score in scores.items() if score >= BAR]
    train(windows, MODEL, offered, **facts_of(MODEL.name, sources, {*shapes.sources, *(take.signer for take in takes)}))
