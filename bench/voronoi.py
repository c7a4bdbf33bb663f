"""An irregular planar map: which cells of a Voronoi diagram are neighbours."""

import math
from collections import Counter

Point = tuple[float, float]


def circle(a: Point, b: Point, c: Point) -> tuple[Point, float]:
    """The centre and the radius of the one through three points."""
    (bx, by), (cx, cy) = ((x - a[0], y - a[1]) for x, y in (b, c))
    area = 2 * (bx * cy - by * cx)
    x = (cy * (bx**2 + by**2) - by * (cx**2 + cy**2)) / area
    y = (bx * (cx**2 + cy**2) - cx * (bx**2 + by**2)) / area
    return (a[0] + x, a[1] + y), math.hypot(x, y)


def neighbours(points: list[Point]) -> list[list[int]]:
    """Of the Voronoi cells of points in the unit square, sorted by x (Bowyer and Watson's triangulation)."""
    size = len(points)
    corners = [*points, (-2.0, -1.0), (3.0, -1.0), (0.5, 4.0)]
    active: dict[tuple[int, ...], tuple[Point, float]] = {(size, size + 1, size + 2): circle(*corners[size:])}
    finished = []
    for new, point in enumerate(points):
        sides: Counter[tuple[int, ...]] = Counter()
        for triangle, (centre, radius) in list(active.items()):
            if math.dist(point, centre) < radius:
                sides.update([triangle[:2], triangle[1:], triangle[::2]])
                del active[triangle]
            elif point[0] > centre[0] + radius:
                finished.append(triangle)
                del active[triangle]
        for side in (side for side, count in sides.items() if count == 1):
            active[tuple(sorted((*side, new)))] = circle(corners[side[0]], corners[side[1]], point)
    found: list[set[int]] = [set() for _ in corners]
    for triangle in [*finished, *active]:
        for corner in triangle:
            found[corner].update(other for other in triangle if other != corner and other < size)
    return [sorted(each) for each in found[:size]]
