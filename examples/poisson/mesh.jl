# An unstructured triangle mesh of the unit square, and its linear finite elements. Plain Julia.

using Random: Xoshiro, randperm, shuffle!

struct Mesh
    x::Vector{Float64}
    y::Vector{Float64}
    triangles::Matrix{Int} # a column of three nodes for each, anticlockwise
    boundary::Vector{Int}
end

"`n` by `n` cells with their nodes moved, each cut along a random diagonal."
function Mesh(n::Int; shuffled::Bool = true)
    n >= 2 || throw(ArgumentError("a mesh needs at least 2 cells a side, not $n"))
    rng = Xoshiro(n)
    node = reshape(shuffled ? randperm(rng, (n + 1)^2) : collect(1:((n + 1)^2)), n + 1, n + 1)
    x, y, boundary = zeros(length(node)), zeros(length(node)), Int[]
    for j in 0:n, i in 0:n
        k, inside = node[i + 1, j + 1], 0 < i < n && 0 < j < n
        inside || push!(boundary, k)
        x[k] = (i + 0.4inside * (rand(rng) - 0.5)) / n
        y[k] = (j + 0.4inside * (rand(rng) - 0.5)) / n
    end
    triangles = NTuple{3,Int}[]
    for j in 1:n, i in 1:n
        a, b, c, d = node[i, j], node[i + 1, j], node[i + 1, j + 1], node[i, j + 1]
        append!(triangles, rand(rng, Bool) ? ((a, b, c), (a, c, d)) : ((a, b, d), (b, c, d)))
    end
    shuffled && shuffle!(rng, triangles)
    return Mesh(x, y, stack(triangles), boundary)
end

"The areas, as a row, and the stiffness: `K[b][a, t]` couples corners `a` and `b` of triangle `t`."
function elements((; x, y, triangles)::Mesh)
    from, to = triangles[[2, 3, 1], :], triangles[[3, 1, 2], :]
    dx, dy = x[to] .- x[from], y[to] .- y[from] # the side that faces each corner
    area = (dx[1:1, :] .* dy[2:2, :] .- dy[1:1, :] .* dx[2:2, :]) ./ 2
    return area, ntuple(b -> (dx .* dx[b:b, :] .+ dy .* dy[b:b, :]) ./ (4 .* area), 3)
end
