# Random statements over random views. The reference asks Base which elements an index selects,
# and then runs the statement one element at a time.

function random_index(rng, extent)
    kind = rand(rng, 1:6)
    kind == 1 && return rand(rng, 1:extent)
    kind == 2 && return Colon()
    kind == 3 && return rand(rng, 1:extent):rand(rng, [-2, -1, 1, 2]):rand(rng, [1, extent])
    T = rand(rng, INTEGERS)
    return convert(Array{T}, kind == 4 ? rand(rng, 1:extent, 2, 2) : rand(rng, 1:extent, 3))
end

"The linear positions that `I` selects. Plain `Int` vectors spare Base a method for each mix."
function selected_positions(positions, I)
    lists, shape = Any[], Int[]
    for (index, extent) in zip(I, length(I) == 1 ? length(positions) : size(positions))
        index isa Colon && (index = 1:extent)
        push!(lists, Int[i for i in index][:])
        append!(shape, size(index))
    end
    return reshape(positions[lists...], shape...)
end

"A random view of `D`, perhaps of another view, and the linear positions of its elements."
function random_view(rng, D)
    v, positions = D, reshape(collect(1:length(D)), size(D))
    for _ in 1:rand(rng, 1:2)
        (isempty(positions) || ndims(positions) in (0, 4, 5, 6)) && break
        extents = rand(rng) < 0.2 ? (length(positions),) : size(positions)
        I = Any[random_index(rng, extent) for extent in extents]
        place(i) = i isa Array && rand(rng, Bool) ? DeviceArray(i; device = IxView.device(D)) : i
        v = ixview(v, Any[place(i) for i in I]...)
        positions = selected_positions(positions, I)
    end
    return v, positions
end

"A random source of size `shape`, and a function that gives Base's value of its `k`th element."
function random_source(rng, device, shape, types, depth)
    if depth > 0
        f = rand(rng, Any[+, -, *, min, max])
        a, value_a = random_source(rng, device, shape, types, rand(rng, 0:(depth - 1)))
        b, value_b = random_source(rng, device, shape, types, rand(rng, 0:(depth - 1)))
        return fused(f, Any[a, b]), k -> f(value_a(k), value_b(k))
    end
    T = rand(rng, types)
    pool = T[rand(rng, -3:3) for _ in 1:5]
    rand(rng) < 0.25 && return pool[1], _ -> pool[1]
    picks = rand(rng, 1:5, map(extent -> rand(rng) < 0.3 ? 1 : extent, shape))
    stretched = repeat(picks, map((have, want) -> have == want ? 1 : want, size(picks), shape)...)
    return ixview(DeviceArray(pool; device), picks), k -> pool[stretched[k]]
end

function test_programs(device)
    @testset "seed $seed" for seed in 1:(20 * SCALE)
        rng = Xoshiro(seed)
        # Small whole numbers make sums exact, in whatever order a GPU adds them.
        T, types = rand(
            rng,
            Any[
                Int64 => Any[Int16, Int32, Int64],
                Float32 => Any[Int32, Float32, Float64],
                Float64 => Any[Int16, Float32, Float64],
            ],
        )
        expected = convert(Array{T}, rand(rng, -9:9, rand(rng, 2:4, rand(rng, 1:3))...))
        D = DeviceArray(expected; device)
        v, positions = random_view(rng, D)
        source, value = random_source(rng, device, size(positions), types, rand(rng, 0:2))
        # Which of several values an assignment keeps is open on a GPU.
        f = rand(rng, allunique(positions) ? Any[nothing, +, *] : Any[+, -, min, max])
        statement = f === nothing ? fused(identity, Any[source]) : fused(f, Any[v, source])
        copyto!(v, statement)
        for (k, position) in enumerate(positions)
            expected[position] = f === nothing ? value(k) : f(expected[position], value(k))
        end
        @test holds(D, expected)
    end
end
