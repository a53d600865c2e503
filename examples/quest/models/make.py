#!/usr/bin/env python3
"""Writes hero.glb and scenery.glb beside itself. The game needs only those."""

import json
import random
import struct
from math import cos, pi, sin
from pathlib import Path


def linear(color):
    return [round(65535 * ((color >> shift & 255) / 255) ** 2.2) for shift in (16, 8, 0)] + [65535]


class Mesh:
    """Coloured triangles. With no normals in the file, they are shaded flat."""

    def __init__(self):
        self.positions, self.colors, self.joints, self.weights, self.indices = [], [], [], [], []

    def lathe(self, color, profile, at=(0, 0), joints=None, sides=8, depth=1, rough=0):
        """Turns (radius, y) pairs, from the bottom up, about the upright at an (x, z).

        `joints` is a name, or (lower, y, upper) to blend two about that height."""
        first = len(self.positions)
        for radius, y in profile:
            for side in range(sides):
                angle = 2 * pi * (side + 0.5) / sides
                r, dy = (radius * rough * random.uniform(-1, 1) for _ in range(2))
                x, z = (radius + r) * cos(angle), -(radius + r) * sin(angle) * depth
                self.positions.append((at[0] + x, y + dy / 2, at[1] + z))
                self.colors.append(linear(color))
                if joints:
                    lower, level, upper = (joints, 0, joints) if isinstance(joints, str) else joints
                    share = min(max(0.5 + (y - level) / 0.16, 0), 1) if lower != upper else 0
                    pairs = [(JOINTS.index(lower), 1 - share), (JOINTS.index(upper), share)]
                    self.joints.append([joint if weight else 0 for joint, weight in pairs] + [0, 0])
                    self.weights.append([weight for _, weight in pairs] + [0, 0])
        for ring in range(len(profile) - 1):
            for side in range(sides):
                a, b = (first + ring * sides + it % sides for it in (side, side + 1))
                self.indices += [a, b, b + sides] if profile[ring][0] else []
                self.indices += [a, b + sides, a + sides] if profile[ring + 1][0] else []
        return self

    def ball(self, color, radius, y, rings=4, **more):
        angles = [pi * ring / rings for ring in range(rings + 1)]
        profile = [(round(radius * sin(it), 6), y - radius * cos(it)) for it in angles]
        return self.lathe(color, profile, **more)


class Glb:
    def __init__(self, materials):
        self.data = b""
        self.json = {"asset": {"version": "2.0"}, "materials": materials}

    def add(self, key, value):
        self.json.setdefault(key, []).append(value)
        return len(self.json[key]) - 1

    def accessor(self, code, rows, bounded=False, **more):
        data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.data += data + bytes(-len(data) % 4)
        if bounded:
            columns = list(zip(*struct.iter_unpack(f"<{len(rows[0])}{code}", data)))
            more |= {"min": [min(it) for it in columns], "max": [max(it) for it in columns]}
        more["type"] = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(rows[0])]
        more["componentType"] = {"B": 5121, "H": 5123, "f": 5126}[code]
        more["bufferView"] = self.add("bufferViews", view)
        return self.add("accessors", {"count": len(rows), **more})

    def mesh(self, name, mesh, material=0):
        attributes = {
            "POSITION": self.accessor("f", mesh.positions, bounded=True),
            "COLOR_0": self.accessor("H", mesh.colors, normalized=True),
        }
        if mesh.joints:
            attributes["JOINTS_0"] = self.accessor("B", mesh.joints)
            attributes["WEIGHTS_0"] = self.accessor("f", mesh.weights)
        indices = self.accessor("H", [[it] for it in mesh.indices])
        primitive = {"attributes": attributes, "indices": indices, "material": material}
        index = self.add("meshes", {"name": name, "primitives": [primitive]})
        return self.add("nodes", {"name": name, "mesh": index})

    def clip(self, name, seconds, pose):
        """`pose` takes a phase, and gives the hips' rise and each joint's (pitch, yaw)."""
        poses = [pose(2 * pi * key / 16) for key in range(17)]
        times = self.accessor("f", [[seconds * key / 16] for key in range(17)], bounded=True)
        tracks = [(0, "translation", [(0, SKELETON["hips"][2] + rise, 0) for rise, _ in poses])]
        for joint in poses[0][1]:
            halves = [(turns[joint][0] / 2, turns[joint][1] / 2) for _, turns in poses]
            keys = [
                (cos(y) * sin(x), sin(y) * cos(x), -sin(y) * sin(x), cos(y) * cos(x))
                for x, y in halves
            ]
            tracks.append((JOINTS.index(joint), "rotation", keys))
        samplers = [{"input": times, "output": self.accessor("f", keys)} for *_, keys in tracks]
        channels = [
            {"sampler": index, "target": {"node": node, "path": path}}
            for index, (node, path, _) in enumerate(tracks)
        ]
        self.add("animations", {"name": name, "samplers": samplers, "channels": channels})

    def save(self, name, roots):
        self.json |= {"scene": 0, "scenes": [{"nodes": roots}]}
        self.json["buffers"] = [{"byteLength": len(self.data)}]
        text = json.dumps(self.json, separators=(",", ":")).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.data)]
        body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
        Path(__file__).with_name(name).write_bytes(
            b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body
        )


MATT = {"name": "matt", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}
GLOW = {
    "name": "glow",
    "pbrMetallicRoughness": {"metallicFactor": 0.5, "roughnessFactor": 0.3},
    "emissiveFactor": [0.3, 0.02, 0.09],
}

# Each joint's parent, and its x and y in the model. The hero faces +Z.
SIDES = {"left": 1, "right": -1}
SKELETON = {
    "hips": (None, 0, 0.62),
    "chest": ("hips", 0, 0.76),
    "head": ("chest", 0, 1.08),
    "hat": ("head", 0, 1.56),
}
for side, x in SIDES.items():
    SKELETON[f"{side} thigh"] = ("hips", 0.1 * x, 0.6)
    SKELETON[f"{side} shin"] = (f"{side} thigh", 0.1 * x, 0.33)
    SKELETON[f"{side} arm"] = ("chest", 0.25 * x, 1.0)
    SKELETON[f"{side} forearm"] = (f"{side} arm", 0.25 * x, 0.8)
JOINTS = list(SKELETON)


def body():
    coat, leather, skin, gold, mesh = 0x2F74C0, 0x7A4A2A, 0xF2C29B, 0xF2B632, Mesh()
    trunk = {"joints": ("hips", 0.76, "chest"), "depth": 0.8}
    mesh.lathe(coat, [(0, 0.5), (0.26, 0.48), (0.18, 0.72), (0.21, 0.98), (0.08, 1.08)], **trunk)
    mesh.lathe(leather, [(0.205, 0.68), (0.195, 0.75), (0, 0.75)], **trunk)
    mesh.lathe(gold, [(0.1, 1.0), (0.18, 1.05), (0.16, 1.11), (0, 1.13)], joints="chest")
    pack = [(0, 0.7), (0.16, 0.72), (0.18, 0.88), (0.14, 1.0), (0, 1.02)]
    mesh.lathe(0xB5793D, pack, (0, -0.22), "chest", sides=6, depth=0.7)
    mesh.ball(skin, 0.2, 1.27, 6, joints="head", sides=10)
    mesh.ball(0x5A3018, 0.2, 1.29, 6, at=(0, -0.045), joints="head", sides=10)
    mesh.ball(0xE8A07E, 0.035, 1.24, at=(0, 0.2), joints="head", sides=6)
    hat = [(0, 1.37), (0.33, 1.36), (0.19, 1.43), (0.13, 1.56), (0.07, 1.68), (0, 1.84)]
    mesh.lathe(0xD8402F, hat, (0, -0.02), ("head", 1.58, "hat"), sides=10)
    for side, x in SIDES.items():
        mesh.ball(0x20202A, 0.026, 1.29, at=(0.075 * x, 0.175), joints="head", sides=6)
        leg = {"at": (0.1 * x, 0), "joints": (f"{side} shin", 0.33, f"{side} thigh"), "sides": 6}
        mesh.lathe(0xE6D9B8, [(0.06, 0.18), (0.07, 0.28), (0.075, 0.38), (0.09, 0.62)], **leg)
        mesh.lathe(leather, [(0.07, 0.04), (0.085, 0.22), (0, 0.22)], **leg)
        boot = [(0, 0), (0.085, 0), (0.075, 0.07), (0, 0.11)]
        mesh.lathe(leather, boot, (0.1 * x, 0.045), f"{side} shin", depth=1.6)
        arm = {"at": (0.25 * x, 0), "joints": (f"{side} forearm", 0.8, f"{side} arm"), "sides": 6}
        sleeve = [(0, 0.66), (0.065, 0.66), (0.055, 0.8), (0.07, 0.98), (0, 1.05)]
        mesh.lathe(coat, sleeve, **arm).ball(skin, 0.06, 0.62, **arm)
    return mesh


def idle(phase):
    turns = {
        "chest": (0.03 * sin(2 * phase), 0),
        "head": (0, 0.45 * sin(phase)),
        "hat": (-0.45 + 0.06 * cos(2 * phase), 0),
    }
    for side in SIDES:
        turns[f"{side} forearm"] = (-0.25 - 0.06 * sin(2 * phase), 0)
    return 0.004 * (cos(2 * phase) - 1), turns


def walk(phase):
    turns = {
        "hips": (0, -0.1 * sin(phase)),
        "chest": (0.12, 0.25 * sin(phase)),
        "head": (-0.08, -0.15 * sin(phase)),
        "hat": (-0.6 + 0.2 * sin(2 * phase), 0),
    }
    for side, x in SIDES.items():
        turns[f"{side} thigh"] = (-0.15 - 0.8 * x * sin(phase), 0)
        turns[f"{side} shin"] = (0.15 + 1.1 * max(0, x * cos(phase + 0.5)), 0)
        turns[f"{side} arm"] = (0.8 * x * sin(phase), 0)
        turns[f"{side} forearm"] = (-0.7, 0)
    return 0.025 * (cos(2 * phase) - 1), turns


def hero():
    glb, binds = Glb([MATT]), []
    for name, (parent, x, y) in SKELETON.items():
        _, from_x, from_y = SKELETON.get(parent, (None, 0, 0))
        node = {"name": name, "translation": [round(x - from_x, 3), round(y - from_y, 3), 0]}
        children = [JOINTS.index(it) for it in JOINTS if SKELETON[it][0] == name]
        glb.add("nodes", node | ({"children": children} if children else {}))
        binds.append([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, 0, 1])
    skin = {"joints": list(range(len(JOINTS))), "inverseBindMatrices": glb.accessor("f", binds)}
    node = glb.mesh("hero", body())
    glb.json["nodes"][node]["skin"] = glb.add("skins", skin)
    glb.clip("Idle", 4, idle)
    glb.clip("Walk", 0.6, walk)
    glb.save("hero.glb", [0, node])


def scenery():
    trunk = [(0.24, -0.5), (0.13, 2.2)]
    pine, maple = Mesh().lathe(0x6B4A32, trunk, sides=6), Mesh().lathe(0x7A5A40, trunk, sides=6)
    for tier, color in enumerate([0x2C6645, 0x357549, 0x41854D, 0x529452]):
        radius, y = 1.45 - 0.28 * tier, 1.2 + 0.8 * tier
        pine.lathe(color, [(0, y + 0.2), (radius, y), (0, y + 1.6)], rough=0.12)
    maple.ball(0xE8963A, 1.25, 3.1, rough=0.15)
    maple.ball(0xDB7030, 0.85, 2.5, at=(0.9, 0.3), rough=0.15)
    maple.ball(0xF0B445, 0.8, 2.6, at=(-0.7, -0.6), rough=0.15)
    rock = Mesh().ball(0x94928C, 0.6, 0.1, sides=6, depth=0.8, rough=0.25)
    flowers = Mesh()
    for color in [0xFFF6E0, 0xFFF6E0, 0xFFD84A, 0xFFF6E0] + [None] * 10:
        at, y = (random.uniform(-0.4, 0.4), random.uniform(-0.4, 0.4)), random.uniform(0.15, 0.3)
        flowers.lathe(0x86B045, [(0.025, -0.1), (0, y)], at, sides=3)
        if color:
            flowers.lathe(color, [(0, y - 0.05), (0.05, y), (0, y + 0.015)], at, sides=5)
    gem = Mesh().lathe(0xFF8CB8, [(0, -0.4), (0.3, 0.1), (0.17, 0.28), (0, 0.28)], sides=6)
    glb, meshes = Glb([MATT, GLOW]), {"pine": pine, "maple": maple, "rock": rock, "flowers": flowers}
    roots = [glb.mesh(name, mesh) for name, mesh in meshes.items()]
    glb.save("scenery.glb", roots + [glb.mesh("gem", gem, material=1)])


random.seed(1)
hero()
scenery()
