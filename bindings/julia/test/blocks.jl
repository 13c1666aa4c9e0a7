# Random blocks of source text, run once under Base's `@views` and once under `@ixviews`.

"`name[...]` with 3 elements. `p` has no repeats, and `i` and `c` have."
function random_selection(rng, name; distinct = false, written = false)
    vector = Any[:p, :(2:4), :(x[end:-2:begin]).args[2]]
    distinct || push!(vector, :i, :j)
    name === :M || return Expr(:ref, name, rand(rng, vector))
    # `@views M[j] .+= 1` reshapes M twice, so Base sees two arrays and does not accumulate.
    linear = distinct ? :p : rand(rng, written ? [:c, :p] : [:c, :j])
    return rand(rng, [:(M[$(rand(rng, vector)), 2]), :(M[4, :]), :(M[$linear])])
end

function random_expression(rng, names, depth)
    depth == 0 && return rand(rng) < 0.2 ? rand(rng, 1:3) : random_selection(rng, rand(rng, names))
    a, b = random_selection(rng, rand(rng, names)), random_expression(rng, names, depth - 1)
    forms = [:($a .+ $b), :($b .- $a), :(max.($a, $b)), :(abs.($a) .* $b)]
    return rand(rng, [forms; :(ifelse.($a .< $b, $a, $a .÷ 2))])
end

function random_statement(rng)
    name, others... = shuffle(rng, [:x, :y, :M])
    head = rand(rng, [:.=, :.+=, :.-=])
    # Which of several values an assignment keeps is open on a GPU.
    destination = random_selection(rng, name; distinct = head === :.=, written = true)
    return Expr(head, destination, random_expression(rng, others, rand(rng, 0:2)))
end

function test_blocks(device)
    on = device == IxView.cpu() ? identity : A -> DeviceArray(A; device)
    @testset "seed $seed" for seed in 1:(3 * SCALE)
        rng = Xoshiro(seed)
        block = Expr(:block, (random_statement(rng) for _ in 1:3)..., :((x, y, M)))
        cells = CartesianIndex.([5, 2, 5], [1, 3, 1])
        inputs = Any[rand(rng, -9:9, 5), rand(rng, -9:9, 5), rand(rng, -9:9, 5, 3)]
        append!(inputs, Any[[4, 1, 4], rand(rng, Int16(1):Int16(5), 3), randperm(rng, 5)[1:3]])
        base = @eval (x, y, M, i, j, p, c) -> @views $block
        ours = @eval (x, y, M, i, j, p, c) -> @ixviews $block
        expected = Base.invokelatest(base, deepcopy(inputs)..., cells)
        found = Base.invokelatest(ours, map(on, inputs)..., cells)
        same = all(map(holds, found, expected))
        same || @error "a block differs from Base" block
        @test same
    end
end
