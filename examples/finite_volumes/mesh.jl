# A periodic mesh of uneven quadrilaterals, with its cells and faces in no order. Plain Julia.

using Random: Xoshiro, randperm

struct Mesh
    centre::Vector{SVector{2,Float64}}
    area::Vector{Float64}
    left::Vector{Int32} # the cells on the two sides of each face
    right::Vector{Int32}
    normal::Vector{SVector{2,Float64}} # from left to right, and as long as the face
end

"The unit square in `n` by `n` cells, whose corners are moved at random."
function Mesh(n::Int)
    rng = Xoshiro(n)
    number = reshape(randperm(rng, n^2), n, n)
    shift = [0.4 * SVector(rand(rng) - 0.5, rand(rng) - 0.5) for _ in number]
    cell(i, j) = number[mod1(i, n), mod1(j, n)]
    corner(i, j) = (SVector(i - 1, j - 1) + shift[cell(i, j)]) / n
    outward(side) = SVector(side[2], -side[1])

    centre, area = zeros(SVector{2,Float64}, n^2), zeros(n^2)
    left, right, normal = Int32[], Int32[], SVector{2,Float64}[]
    for j in 1:n, i in 1:n
        a, b, c, d = corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)
        centre[cell(i, j)] = (a + b + c + d) / 4
        area[cell(i, j)] = dot(c - a, outward(d - b)) / 2
        push!(left, cell(i, j), cell(i, j))
        push!(right, cell(i + 1, j), cell(i, j + 1))
        push!(normal, outward(c - b), outward(d - c))
    end
    order = randperm(rng, length(left))
    return Mesh(centre, area, left[order], right[order], normal[order])
end
