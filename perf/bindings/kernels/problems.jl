# The kernels' data, made on the host as in perf/kernels/problems.py. A problem is a named tuple,
# whose arrays are in the order in which blocks.c takes them.

using Random: Xoshiro, randperm

uniform(rng, low, high, ::Val{N}) where {N} =
    SVector(ntuple(_ -> low + (high - low) * rand(rng), Val(N)))

"The inner faces of a grid of 2,000 by 1,000 cells, listed by their left cell."
function faces(rng, shuffled::Bool)
    width, cells, left, right = 2000, 2_000_000, Int32[], Int32[]
    number = shuffled ? randperm(rng, Int32(cells)) : collect(Int32, 1:cells)
    for cell in 1:cells, (step, inner) in ((1, cell % width != 0), (width, cell + width <= cells))
        inner && (push!(left, number[cell]); push!(right, number[cell + step]))
    end
    return cells, (; left, right, normal = [SVector(sincospi(2rand(rng))) for _ in left])
end

function flux_problem(shuffled::Bool)
    rng = Xoshiro(1)
    cells, mesh = faces(rng, shuffled)
    u = [uniform(rng, 0, 1, Val(4)) + SVector(1, -0.5, -0.5, 2.5) for _ in 1:cells]
    return (; mesh..., u, r = zero(u))
end

function advection_problem()
    rng = Xoshiro(1)
    cells, mesh = faces(rng, false)
    wind = [uniform(rng, -1, 1, Val(2)) for _ in mesh.left]
    return (; mesh..., wind, u = rand(rng, cells), r = zeros(cells))
end

"They are in no order, and none can leave the grid in 100,000 steps."
function particles_problem(side::Int)
    rng, count = Xoshiro(1), 10_000_000
    x = [uniform(rng, 0.5, side - 0.5, Val(2)) for _ in 1:count]
    v = [uniform(rng, -0.4, 0.4, Val(2)) for _ in 1:count]
    return (; x, v, charge = zeros((side + 1)^2), dt = 1e-5, width = Int32(side + 1))
end

"A shaken cubic lattice. Particle `i` is the first of the pairs from `starts[i]`."
function pairs_problem()
    rng, sites = Xoshiro(1), CartesianIndices((64, 64, 64))
    is_near(step) = step > zero(step) && sum(abs2, Tuple(step)) <= 5
    near, number = filter(is_near, CartesianIndices((-2:2, -2:2, -2:2))), LinearIndices(sites)
    first, second, starts = Int32[], Int32[], Int32[1]
    for site in sites
        for step in near
            site + step in sites || continue
            push!(first, number[site])
            push!(second, number[site + step])
        end
        push!(starts, length(first) + 1)
    end
    x = [1.1 * SVector(Tuple(site)) + uniform(rng, -0.1, 0.1, Val(3)) for site in vec(sites)]
    return (; first, second, x, force = zero(x), starts, cutoff_squared = 2.5^2)
end

function hexahedra_problem()
    rng, node = Xoshiro(1), LinearIndices((81, 81, 81))
    offsets = SVector(Tuple(Int32.(node[1:2, 1:2, 1:2] .- 1)))
    cells = [map(offset -> Int32(low) + offset, offsets) for low in vec(node[1:80, 1:80, 1:80])]
    K = collect(reinterpret(SMatrix{8,8,Float64,64}, rand(rng, 64 * length(cells))))
    return (; cells, K, x = rand(rng, length(node)), y = zeros(length(node)))
end
