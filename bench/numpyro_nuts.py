"""Runs one model under NumPyro's NUTS, and prints its times and estimates as JSON. Only this file needs NumPyro."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import distributions as d
from numpyro import sample
from numpyro.diagnostics import effective_sample_size
from numpyro.infer.hmc import hmc
from numpyro.infer.util import initialize_model

from bench.read_dump import Data, read_dump

CHUNK = 100  # draws per call of the compiled code
WARMUP_CHUNKS = 5


def failures(data: Data) -> None:
    fleet_rate = sample("fleet_rate", d.LogNormal(0, 2))
    shape = sample("shape", d.Gamma(2, 0.5))
    rate = sample("rate", d.Gamma(shape, shape / fleet_rate).expand(data["years"].shape))
    sample("failures", d.Poisson(rate * data["years"]), obs=data["failures"])


def growth(data: Data) -> None:
    def sd(name: str, rate: float) -> Any:
        return numpyro.deterministic(f"{name}_sd", sample(f"{name}_precision", d.Gamma(1, rate)) ** -0.5)

    height = data["height"].reshape(len(data["week"]), -1)
    level = sample("level", d.Normal(sample("mean_level", d.Normal(0, 100)), sd("level", 1)).expand(height.shape[1:]))
    slope = sample("slope", d.Normal(sample("mean_slope", d.Normal(0, 10)), sd("slope", 0.1)).expand(height.shape[1:]))
    mean = level + slope * (data["week"] - data["week"].mean())[:, None]
    sample("height", d.Normal(mean, sd("noise", 0.1)).mask(~np.isnan(height)), obs=np.nan_to_num(height))


def trial(data: Data) -> None:
    spread = sample("standard", d.Normal().expand([int(data["clinics"][0])])) * sample("clinic_sd", d.Uniform(0, 5))
    baseline = sample("mean_baseline", d.Normal(0, 2)) + spread
    logits = baseline[data["clinic"].astype(int) - 1] + sample("effect", d.Normal(0, 2)) * (data["treated"] - 0.5)
    sample("recovered", d.BinomialLogits(logits, data["patients"]), obs=data["recovered"])


def survival(data: Data) -> None:
    effect = sample("effect", d.Normal(0, 2))
    log_rate = sample("log_rate", d.Normal(0, 10**0.5)) + effect * (data["coated"] - 0.5)
    shape = sample("shape", d.Gamma(2, 1))
    log_time = np.log(np.where(data["survived"], data["test_years"], data["lifetime"]))
    log_hazard = (1 - data["survived"]) * (jnp.log(shape) + log_rate + (shape - 1) * log_time)
    numpyro.factor("lifetime", log_hazard - jnp.exp(log_rate + shape * log_time))


def wide(data: Data) -> None:
    school = sample("school", d.Normal(0, sample("school_sd", d.Uniform(0, 5))).expand([int(data["schools"][0])]))
    logits = sample("base", d.Normal(0, 10)) + school[data["attends"].astype(int) - 1]
    for name in ("hours", "absence"):
        logits = logits + sample(f"per_{name}", d.Normal(0, 10)) * data[name]
    sample("passed", d.BernoulliLogits(logits), obs=data["passed"])


MODELS: dict[str, Callable[[Data], None]] = {f.__name__: f for f in (failures, growth, trial, survival, wide)}


def measure(name: str, folder: Path, monitors: list[str], chains: int, seconds: float, seed: int) -> dict[str, Any]:
    began = time.perf_counter()
    keys = jax.random.split(jax.random.PRNGKey(seed), 2 * chains)
    model = initialize_model(keys[:chains], MODELS[name], model_args=(read_dump(folder / "data.R"),))
    start, step = hmc(model.potential_fn, algo="NUTS")

    def draw(state: Any, _: None) -> tuple[Any, Any]:
        state = step(state)
        values = model.postprocess_fn(state.z)
        return state, jnp.stack([values[monitor] for monitor in monitors])

    def chunk(state: Any) -> Any:
        return jax.lax.scan(draw, state, length=CHUNK)

    state = jax.jit(jax.vmap(lambda z, key: start(z, CHUNK * WARMUP_CHUNKS, rng_key=key)))(
        model.param_info.z, keys[chains:]
    )
    if chains == 1:  # without the cost of batching
        state = jax.tree.map(lambda leaf: leaf[0], state)
    advance = jax.jit(chunk if chains == 1 else jax.vmap(chunk)).lower(state).compile()

    compiled, cpu_before = time.perf_counter(), time.process_time()
    for _ in range(WARMUP_CHUNKS):
        state, _ = jax.block_until_ready(advance(state))
    warm = time.perf_counter()
    chunks = []
    while time.perf_counter() - warm < max(seconds, 2 * (warm - compiled)):
        state, values = jax.block_until_ready(advance(state))
        chunks.append(np.reshape(values, (chains, CHUNK, -1)))
    times = {"seconds": time.perf_counter() - compiled, "cpu_seconds": time.process_time() - cpu_before}

    draws = np.concatenate(chunks, axis=1)
    means, sds, sizes = draws.mean((0, 1)), draws.std((0, 1)), effective_sample_size(draws)
    estimates = {monitor: [means[i], sds[i], sds[i] / sizes[i] ** 0.5, sizes[i]] for i, monitor in enumerate(monitors)}
    fixed = {"compile_seconds": compiled - began, "warmup_seconds": warm - compiled}
    return {**times, **fixed, "draws": draws.shape[1], "estimates": estimates}


if __name__ == "__main__":
    numpyro.enable_x64()
    request = json.loads(sys.argv[1])
    print(json.dumps(measure(**{**request, "folder": Path(request["folder"])})))
