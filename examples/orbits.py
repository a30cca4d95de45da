"""Follows a ring of moons around a planet, and reports how well the system's energy was kept."""

import math
import sys


class Body:
    def __init__(self, mass: float, x: float, y: float, vx: float, vy: float) -> None:
        self.mass = mass
        self.x, self.y = x, y
        self.vx, self.vy = vx, vy


def planet_with_moons(count: int) -> list[Body]:
    bodies = [Body(1.0, 0.0, 0.0, 0.0, 0.0)]
    for index in range(count):
        radius, angle = 1.0 + 0.5 * index, 2.4 * index
        speed = 1.0 / math.sqrt(radius)
        cos, sin = math.cos(angle), math.sin(angle)
        bodies.append(Body(1e-5, radius * cos, radius * sin, -speed * sin, speed * cos))
    return bodies


def step(bodies: list[Body], dt: float) -> None:
    for i in range(len(bodies)):
        a = bodies[i]
        for j in range(i):
            b = bodies[j]
            dx, dy = b.x - a.x, b.y - a.y
            squared = dx * dx + dy * dy
            pull = dt / (squared * math.sqrt(squared))
            a.vx += dx * pull * b.mass
            a.vy += dy * pull * b.mass
            b.vx -= dx * pull * a.mass
            b.vy -= dy * pull * a.mass
    for body in bodies:
        body.x += dt * body.vx
        body.y += dt * body.vy


def energy(bodies: list[Body]) -> float:
    kinetic = sum(body.mass * (body.vx**2 + body.vy**2) / 2 for body in bodies)
    pairs = ((a, b) for i, a in enumerate(bodies) for b in bodies[:i])
    return kinetic - sum(a.mass * b.mass / math.hypot(a.x - b.x, a.y - b.y) for a, b in pairs)


def simulate(steps: int) -> float:
    """The relative change in energy."""
    bodies = planet_with_moons(7)
    before = energy(bodies)
    for _ in range(steps):
        step(bodies, 0.001)
    return energy(bodies) / before - 1.0


if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    print(f"after {steps} steps the energy has changed by {simulate(steps):.3e}")
