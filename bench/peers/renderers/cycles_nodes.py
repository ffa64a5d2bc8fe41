"""Materials, media and the sky as Cycles' shader nodes."""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..model import BLACK, Checker, Diffuse, Material, Mesh, Metal, Triple, Volume


def _node(tree: Any, kind: str, inputs: dict[str | int, Any], **settings: Any) -> Any:
    """Each input is a value or another node's output socket."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for key, value in inputs.items():
        socket = node.inputs[key]
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        else:
            socket.default_value = (*value, 1) if socket.type == "RGBA" else value
    return node


def _albedo(tree: Any, albedo: Triple | Checker | Path) -> Any:
    if isinstance(albedo, Path):
        return _node(tree, "TexImage", {}, image=bpy.data.images.load(str(albedo))).outputs["Color"]
    if isinstance(albedo, Checker):
        uv = _node(tree, "TexCoord", {}).outputs["UV"]
        inputs: dict[str | int, Any] = {
            "Vector": uv,
            "Color1": albedo.odd,
            "Color2": albedo.even,
            "Scale": albedo.scale,
        }
        return _node(tree, "TexChecker", inputs).outputs["Color"]
    return albedo


def _bsdf(tree: Any, material: Material) -> Any:
    if isinstance(material, Diffuse):
        return _node(tree, "BsdfDiffuse", {"Color": _albedo(tree, material.albedo)})
    if isinstance(material, Metal):
        inputs: dict[str | int, Any] = {
            "IOR": material.eta,
            "Extinction": material.k,
            "Roughness": math.sqrt(material.alpha),
        }
        return _node(
            tree, "BsdfMetallic", inputs, distribution="GGX", fresnel_type="PHYSICAL_CONDUCTOR"
        )
    return _node(
        tree,
        "BsdfGlass",
        {"Color": (1, 1, 1), "Roughness": 0, "IOR": material.ior},
        distribution="GGX",
    )


def _empty(collection: Any) -> Any:
    item = collection.new("")
    item.node_tree.nodes.clear()
    return item


def surface_material(mesh: Mesh) -> Any:
    """The benchmark's emitters reflect nothing."""
    material = _empty(bpy.data.materials)
    tree = material.node_tree
    if mesh.emission == BLACK:
        shader = _bsdf(tree, mesh.material)
    else:
        back = _node(tree, "NewGeometry", {}).outputs["Backfacing"]
        front = _node(tree, "Math", {0: 1, 1: back}, operation="SUBTRACT").outputs[0]
        shader = _node(tree, "Emission", {"Color": mesh.emission, "Strength": front})
        material.cycles.emission_sampling = "FRONT"
    _node(tree, "OutputMaterial", {"Surface": shader.outputs[0]})
    return material


def volume_material(volume: Volume) -> Any:
    material = _empty(bpy.data.materials)
    tree = material.node_tree
    inputs: dict[str | int, Any] = {"Anisotropy": volume.g}
    for name, share in (
        ("Scatter Coefficients", volume.albedo),
        ("Absorption Coefficients", 1 - volume.albedo),
    ):
        inputs[name] = np.multiply(volume.sigma_t, share).tolist()
        if volume.grid:
            density = _node(tree, "Attribute", {}, attribute_name="density").outputs["Fac"]
            inputs[name] = _node(
                tree, "VectorMath", {0: inputs[name], "Scale": density}, operation="SCALE"
            ).outputs[0]
    _node(tree, "OutputMaterial", {"Volume": _node(tree, "VolumeCoefficients", inputs).outputs[0]})
    material.cycles.volume_sampling = "DISTANCE"
    return material


def world(sky: Triple | Path | None) -> Any:
    result = _empty(bpy.data.worlds)
    tree = result.node_tree
    colour = sky or BLACK
    if isinstance(sky, Path):
        image = bpy.data.images.load(str(sky))
        colour = _node(tree, "TexEnvironment", {}, image=image, interpolation="Closest").outputs[0]
    _node(tree, "OutputWorld", {"Surface": _node(tree, "Background", {"Color": colour}).outputs[0]})
    return result
