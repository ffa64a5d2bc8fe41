"""An independent solver for a uniform slab over black, seen along its normal."""

import numpy as np
from numpy.polynomial import legendre

STREAMS = 64  # in each hemisphere
DOUBLINGS = 36


def slab_radiances(depth, albedo, lobes, sun_cosine):
    """Radiances for `lobes` = [(weight, g), ...]: reflected and transmitted under a sun of
    irradiance 1, without its direct beam, and then under a uniform sky of 1."""
    nodes, weights = legendre.leggauss(STREAMS)
    # The view and the sun are two more streams, which carry no weight.
    mu = np.append((nodes + 1) / 2, [1, sun_cosine])
    flux = np.append(weights, [0, 0]) * mu
    orders = np.arange(2 * STREAMS)
    moments = (2 * orders + 1) * sum(weight * float(g) ** orders for weight, g in lobes)
    basis = legendre.legvander(mu, orders[-1])
    thin = depth / 2**DOUBLINGS
    once = albedo * thin / (4 * np.outer(mu, mu))
    reflect = once * ((basis * moments * (-1.0) ** orders) @ basis.T)
    transmit = once * ((basis * moments) @ basis.T)
    for doubling in range(DOUBLINGS):
        direct = np.exp(-thin * 2**doubling / mu)
        bounce = (reflect * flux) @ reflect
        down = np.linalg.solve(np.eye(len(mu)) - bounce * flux, transmit + bounce * direct)
        up = reflect * direct + (reflect * flux) @ down
        reflect, transmit = (
            reflect + direct[:, None] * up + (transmit * flux) @ up,
            direct[:, None] * down + transmit * direct + (transmit * flux) @ down,
        )
    sunlit = sun_cosine / np.pi
    return (
        reflect[-2, -1] * sunlit,
        transmit[-2, -1] * sunlit,
        reflect[-2] @ flux,
        transmit[-2] @ flux + np.exp(-depth),
    )
