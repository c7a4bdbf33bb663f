"""Which peers are installed."""

import shutil
from dataclasses import replace

from bench import jags, nimble_peer, numpyro_peer, nutpie_peer, rscript
from bench.manychain import Manychain
from bench.sampler import Sampler


def samplers(subject: Manychain) -> list[Sampler]:
    """Those for the models that every peer has."""
    # With the same seed two runs of manychain would share their random numbers, and agree too easily.
    peers: list[Sampler] = [replace(subject.on_cpu(), seed=subject.seed + 1)]
    if jags.is_installed():
        peers = [jags.Jags(modules, subject.seed) for modules in ((), ("glm",))]
    if nutpie_peer.version():
        peers += [nutpie_peer.Nutpie(subject.seed, tuned) for tuned in (False, True)]
    if numpyro_peer.version():
        for chains in (1, numpyro_peer.VECTORISED_CHAINS[subject.backend]):
            peers.append(numpyro_peer.NumPyro(subject.backend, chains, subject.seed))
    return peers


def describe(nimble_rscript: str) -> dict[str, str]:
    """The versions of those that are installed, and the names of all that is missing."""
    versions = {
        "JAGS": jags.version() if jags.is_installed() else None,
        "rjags": rscript.version("rjags"),
        "NIMBLE": nimble_peer.version(nimble_rscript),
        "nutpie": nutpie_peer.version(),
        "NumPyro": numpyro_peer.version(),
    }
    tools = {
        "the R package manychain": rscript.version("manychain"),
        "mpirun": shutil.which("mpirun"),
        "GNU time, which measures memory": shutil.which("time"),
    }
    description = {"Peers": "; ".join(filter(None, versions.values())) or "none"}
    if missing := [name for name, found in (versions | tools).items() if not found]:
        description["Not installed"] = "; ".join(missing)
    return description
