"""Waves on a pool as a mesh, and their caustics by counting rays that are traced from the sun."""

from dataclasses import dataclass

import numpy as np
from mesh_scenes import write_ply

WATER = 1.33
STEPS = 16  # cells of the mesh in one period


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def fresnel(cosine, ior):
    inside = np.sqrt(1 - (1 - cosine**2) / ior**2)
    s = (cosine - ior * inside) / (cosine + ior * inside)
    p = (ior * cosine - inside) / (ior * cosine + inside)
    return (s**2 + p**2) / 2


def jittered_grid(side, random):
    """Points of the square from -0.5 to 0.5."""
    points = (np.indices((side, side)) + random.random((2, side, side))) / side
    return points.reshape(2, -1) - 0.5


def cells_at(x, y, size):
    """The rows and columns in a picture of one period."""
    return np.floor((0.5 - y) * size).astype(int) % size, np.floor((x + 0.5) * size).astype(
        int
    ) % size


@dataclass
class Waves:
    """Of period 1 each way, about `depth` over a floor at z = 0, with slopes to `steepness`."""

    steepness: float
    depth: float

    def corners(self, x, y):
        """The height, and the unit normal, as four numbers."""
        x, y, slope = 2 * np.pi * x, 2 * np.pi * y, self.steepness
        height = self.depth + slope * (np.cos(x) + 0.6 * np.cos(y)) / (2 * np.pi)
        normal = unit(np.stack([slope * np.sin(x), slope * 0.6 * np.sin(y), 1 + 0 * x], -1))
        return np.concatenate([height[..., None], normal], -1)

    def write(self, folder):
        edges = np.arange(-3 * STEPS, 3 * STEPS) / STEPS
        square = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]) / STEPS
        at = np.stack(np.meshgrid(edges, edges), -1).reshape(-1, 1, 2) + square
        values = self.corners(at[..., 0], at[..., 1])
        points = np.concatenate([at, values[..., :1]], -1)
        return write_ply(folder / "waves.ply", points, values[..., 1:])

    def refract(self, x, y, toward):
        """For rays that meet the mesh over (x, y) from the direction `toward`: where they land, the
        share that enters, and their flux for each unit of dx dy and of irradiance."""
        (i, u), (j, v) = np.divmod(x * STEPS, 1), np.divmod(y * STEPS, 1)
        table = self.corners(*np.indices((STEPS, STEPS)) / STEPS)

        def corner(across, up):
            return table[(i + across).astype(int) % STEPS, (j + up).astype(int) % STEPS]

        first, middle, last = corner(0, 0), corner(u > v, u <= v), corner(1, 1)
        high, low = np.maximum(u, v)[:, None], np.minimum(u, v)[:, None]
        values = (1 - high) * first + (high - low) * middle + low * last
        height, normal = values[:, 0], unit(values[:, 1:])
        rises = STEPS * np.stack([(middle - first)[:, 0], (last - middle)[:, 0]])
        slopes = np.where(u > v, rises, rises[::-1])

        cos_air = np.sum(normal * toward, -1)
        cos_water = np.sqrt(1 - (1 - cos_air**2) / WATER**2)
        ray = ((cos_air / WATER - cos_water)[:, None] * normal - toward / WATER).T
        entering = 1 - fresnel(cos_air, WATER)
        # Radiance is conserved about the shading normal, which need not conserve the flux.
        flux = entering * cos_air / cos_water * (np.sum(slopes * ray[:2], 0) - ray[2])
        return np.stack([x, y]) - height * ray[:2] / ray[2], entering, flux

    def irradiance(self, sun, size, rays=800):
        """A picture of one period of the floor, under a sun of irradiance 1 in the plane x = 0."""
        random = np.random.default_rng(0)
        centre, radius = unit(np.array(sun["toward"])), np.radians(sun["angle"] / 2)
        disc = (
            radius * np.sqrt(random.random(rays**2)) * np.exp(2j * np.pi * random.random(rays**2))
        )
        toward = (
            centre
            + np.outer(disc.real, [1, 0, 0])
            + np.outer(disc.imag, np.cross(centre, [1, 0, 0]))
        )
        landed, _, flux = self.refract(*jittered_grid(rays, random), unit(toward))
        counts = np.zeros((size, size))
        np.add.at(counts, cells_at(*landed, size), flux)
        return counts * size**2 / rays**2

    def seen_from_above(self, floor, size, rays=400):
        """A picture of one period of the water, given one of the floor's radiance."""
        at = jittered_grid(rays, np.random.default_rng(1))
        landed, entering, _ = self.refract(*at, np.array([0, 0, 1]))
        sums = np.zeros((size, size))
        np.add.at(
            sums, cells_at(*at, size), entering / WATER**2 * floor[cells_at(*landed, len(floor))]
        )
        return sums * size**2 / rays**2
