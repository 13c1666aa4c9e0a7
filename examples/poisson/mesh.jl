# An unstructured triangle mesh of the unit square, and its linear finite elements. Plain Julia.

using LinearAlgebra: dot
using Random: Xoshiro, randperm, shuffle!

struct Mesh
    points::Vector{SVector{2,Float64}}
    cells::Vector{SVector{3,Int}} # each triangle's nodes, anticlockwise
    boundary::Vector{Int}
end

"`n` by `n` squares with their nodes moved, each cut along a random diagonal."
function Mesh(n::Int; shuffled::Bool = true)
    n >= 2 || throw(ArgumentError("a mesh needs at least 2 cells a side, not $n"))
    rng = Xoshiro(n)
    node = reshape(shuffled ? randperm(rng, (n + 1)^2) : collect(1:((n + 1)^2)), n + 1, n + 1)
    points, cells, boundary = zeros(SVector{2,Float64}, length(node)), SVector{3,Int}[], Int[]
    for j in 0:n, i in 0:n
        k, inside = node[i + 1, j + 1], 0 < i < n && 0 < j < n
        inside || push!(boundary, k)
        points[k] = (SVector(i, j) + 0.4inside * SVector(rand(rng) - 0.5, rand(rng) - 0.5)) / n
    end
    for j in 1:n, i in 1:n
        a, b, c, d = node[i, j], node[i + 1, j], node[i + 1, j + 1], node[i, j + 1]
        halves = rand(rng, Bool) ? ((a, b, c), (a, c, d)) : ((a, b, d), (b, c, d))
        push!(cells, SVector(halves[1]), SVector(halves[2]))
    end
    shuffled && shuffle!(rng, cells)
    return Mesh(points, cells, boundary)
end

function area((a, b, c))
    u, v = b - a, c - a
    return (u[1] * v[2] - u[2] * v[1]) / 2
end

"The element matrix of a triangle, from the points at its corners."
function stiffness(corners)
    a, b, c = corners
    sides = (c - b, a - c, b - a) # each faces its corner
    column(side) = map(other -> dot(side, other) / 4area(corners), sides)
    return SMatrix{3,3}((column(sides[1])..., column(sides[2])..., column(sides[3])...))
end

"What the source `f` gives to each corner of a triangle."
load(f, corners) = area(corners) / 3 * map(f, corners)
