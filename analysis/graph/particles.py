"""DiBS (Lorch et al., 2021) proposes the orders that the search then refines.

We use dibs-lib's joint inference with a likelihood of our own. It reads the correlation matrix, so
its cost does not grow with rows, and forbidden edges explain nothing, so tiers hold throughout.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import platformdirs

from analysis.graph.data import GraphData
from analysis.study import Floats
from warehouse.slim_imports import leaving_out

with leaving_out("dibs.utils.visualize", "igraph"):  # They load Matplotlib and IPython.
    from dibs.inference import JointDiBS

# Compiling takes longer than running, and the program is the same for every study.
jax.config.update(  # type: ignore[no-untyped-call]
    "jax_compilation_cache_dir", str(platformdirs.user_cache_path("promptcause") / "jax")
)

_STEPS = 400
_SIZE_STEP = 16  # graphs are padded to a few sizes, since each size takes seconds to compile
_MIN_SIZE = 32
_ONE_AT_A_TIME = threading.Lock()  # or each model's thread would compile the same program


@dataclass(frozen=True)
class _Likelihood:
    """Linear Gaussian mechanisms, with each node's noise variance profiled out."""

    allowed: jax.Array
    degrees_of_freedom: jax.Array
    threshold: jax.Array

    def sample_parameters(self, *, key: jax.Array, n_particles: int, n_vars: int) -> jax.Array:
        return 0.05 * jax.random.normal(key, (n_particles, n_vars, n_vars))

    def interventional_log_joint_prob(
        self, graph: jax.Array, weights: jax.Array, moments: jax.Array, *_: object
    ) -> jax.Array:
        unexplained = jnp.eye(len(moments)) - graph * self.allowed * weights
        noise = (unexplained * (moments @ unexplained)).sum(axis=0)
        fit = -self.degrees_of_freedom * jnp.log(jnp.maximum(noise, 1e-4)).sum()
        return (fit - self.threshold * graph.sum() - (weights**2).sum()) / 2


class _FlatPrior:
    """The price of an edge is already in the likelihood."""

    def unnormalized_log_prob_soft(self, *, soft_g: jax.Array) -> jax.Array:
        return jnp.zeros((), soft_g.dtype)


def propose_orders(
    data: GraphData, tier: Sequence[int], count: int, rng: np.random.Generator
) -> list[list[int]]:
    """Run one DiBS step, over the edges into one tier, and return each particle's order of it."""
    particles = sample_particles(data, tier, count, rng)
    return [_order_of(np.abs(weights), tier) for weights in particles]


def sample_particles(
    data: GraphData, tier: Sequence[int], count: int, rng: np.random.Generator, steps: int = _STEPS
) -> Floats:
    """Return the particles' edge weights, by particle, source and target; zero for no edge."""
    used = max(tier) + 1
    size = max(_MIN_SIZE, used + -used % _SIZE_STEP)
    moments, mask = np.eye(size), np.zeros((size, size))
    moments[:used, :used] = data.moments[:used, :used]
    mask[:used, tier] = data.allowed[:used, tier]
    key = jax.random.key(rng.integers(2**31))
    with _ONE_AT_A_TIME:
        particles = _sample(
            key, moments, mask, float(data.degrees_of_freedom), data.threshold, count, steps
        )
    return np.asarray(particles, dtype=np.float64)[:, :used, :used]


@jax.jit(static_argnames=("count", "steps"))
def _sample(
    key: jax.Array,
    moments: jax.Array,
    allowed: jax.Array,
    degrees_of_freedom: jax.Array,
    threshold: jax.Array,
    count: int,
    steps: int,
) -> jax.Array:
    # dibs-lib compiles its data in as constants. Built inside a traced function it gets them as
    # arguments, and one compilation serves every model.
    dibs = JointDiBS(
        x=moments,
        graph_model=_FlatPrior(),
        likelihood_model=_Likelihood(allowed, degrees_of_freedom, threshold),
        # With the library's wider kernel, all particles share one gradient and end as one graph.
        kernel_param={"h_latent": 1.0, "h_theta": 0.5},
        optimizer_param={"stepsize": 0.02},
        alpha_linear=0.05,
        n_grad_mc_samples=2,
        n_acyclicity_mc_samples=1,
    )
    graphs, weights = dibs.sample(key=key, n_particles=count, steps=steps)
    return jnp.asarray(graphs * allowed * weights)


def _order_of(strengths: Floats, tier: Sequence[int]) -> list[int]:
    """Sort a particle's nodes topologically, cutting any cycle where it is weakest."""
    order, rest = [], list(tier)
    while rest:
        order.append(rest.pop(strengths[np.ix_(rest, rest)].sum(axis=0).argmin()))
    return order
