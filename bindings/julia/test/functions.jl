# Users' own functions in dot syntax.

is_close(a, b) = isequal(a, b) || a isa Tuple && all(map(is_close, a, b)) || a ≈ b

"Whether `f` becomes a part of the kernel, and gives what Base does."
function fuses_as_base(f, device, arrays...)
    v = lazy.(f.(map(A -> DeviceArray(A; device), arrays)...))
    is_translated = isempty(v.node.loops) && !IxView.is_stale(v.node.reads)
    return is_translated && all(is_close.(Array(v), f.(arrays...)))
end

function test_translation(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(1)
    x, k = [randn(rng, 40); 0.0; -0.0], repeat(-3:3, 6)
    @testset "$name" for (name, f) in Users.FUNCTIONS
        @test fuses_as_base(f, device, x, k)
    end

    @testset "a dotted && evaluates its right side only where it must" begin
        @test holds((on(k) .!= 0) .&& (6 .÷ on(k) .> 2), Array((k .!= 0) .&& (6 .÷ k .> 2)))
    end

    @testset "a branch that is taken faults" begin
        out = on(zeros(Int, 3))
        fault = fault_of(() -> out .= Users.checked_root.(on([4.0, -1.0, 9.0])))
        @test fault isa IxView.ThrownError && (fault.position, fault.count) == (2, 1)
        @test occursin("no root of", fault.site) && occursin("`checked_root` at", fault.site)
        @test holds(out, [2, 0, 3])
        fault = fault_of(() -> out .= (n -> n > 1 ? Users.TABLE[n] : 0.0).(on([0, 4, 2])))
        @test (fault.index, fault.position, fault.extent) == (4, 2, 3)
        @test holds(out, [0, 0, 20])
    end

    @testset "an argument that is not used is still checked, and still skips" begin
        out, values = on([0, 0]), on([1, 2])
        @test fault_of(() -> out .= ((a, _) -> a).(values, ixview(values, [3, 1]))).index == 3
        @test holds(out, [0, 2])
        out .= (_ -> 7).(ixview(values, [1, 0]; mode = :skip))
        @test holds(out, [7, 2])
    end

    @testset "what has changed is seen, also by a view that is kept" begin
        values, material, factor = on([1.0, 2.0]), Users.Material(1, 1), Ref(1.0)
        shift, table = 0.0, [0.0, 0.0]
        f = y -> Users.weight(material(y)) + shift + table[end]
        kept = reshape(lazy.(f.(values) .* factor), 1, 2)
        changes = Any[
            () -> material.density = 3,
            () -> material.terms = 2,
            () -> shift = 5,
            () -> Users.gravity = 2,
            () -> push!(table, 100),
            () -> factor[] = -1,
            () -> @eval(Users, weight(mass) = mass - gravity),
        ]
        for change in changes
            change()
            expected = invokelatest(map, f, [1.0, 2.0])
            @test holds(f.(values), expected) && holds(kept, factor[] .* expected')
        end
        @eval Users weight(mass) = gravity * mass
    end

    @testset "an update by an own function accumulates" begin
        totals, index = on([1.0, 1.0]), [2, 2, 1]
        v = ixview(totals, index)
        v .= ((old, new) -> old + 2 * new - 1).(v, [1.0, 2.0, 3.0])
        @test holds(totals, [6.0, 5.0])
        @test_throws "not an update" v .= ((old, new) -> 2 * old + new).(v, 1.0)
    end

    device == IxView.cpu() && return
    @testset "what cannot be translated is named" begin
        values = on([1.0, 2.0])
        @test_throws r"cannot fuse halved\(::Float64\).*not fixed" Users.halved.(values)
        @test_throws r"`string\(::Float64\)` in `printed` at" values .= Users.printed.([1.0, 2.0])
        @test_throws "cannot fuse rand()" values .= rand.()
        @test holds(values, [1.0, 2.0])
    end
end

"What cannot be translated runs as a Julia loop on the CPU."
function test_loops()
    x, out = [8.0, 0.5, 3.0], zeros(2)
    @ixviews out[[2, 2, 1]] .+= Users.halved.(x) .* 2
    @test out == [1.5, 3]
    points = [SVector(6.0, 0.0), SVector(0.0, 0.5)]
    kept = lazy.(Users.halved.(ixview(points, [2, 1])))
    points[2] = SVector(0.0, 4.0)
    @test Array(kept) == [SVector(0.0, 1.0), SVector(0.75, 0.0)]

    calls = Float64[]
    noted(y) = (push!(calls, y); y)::Float64
    @test fault_of(() -> out .= noted.(ixview(x, [4, 2]))).index == 4
    @test out == [1.5, 0.5] && calls == [0.5]
    @test_throws InexactError out .= (y -> Users.printed(Int(y))).(ixview(x, [1, 2]))
    @test out == [1.5, 0.5]

    ixview(out, [0, 1]; mode = :skip) .= noted.([-1.0, 7.0])
    @test out == [7, 0.5] && calls == [0.5, 7]

    @test allunique(ixview(x, [1, 1, 1]) .+ rand.())
    @test allunique(ixview(zeros(2, 3), :, :) .= (y -> y + rand()).(zeros(2)))
    @test string.(ixview([1, 2], [2, 1])) == ["2", "1"]
    @test ixview(x, 1:2) .+ length.(["a", "bcd"]) == [9, 3.5]
    untyped = Any[1, 2.5]
    @test (n -> untyped[n]).(ixview([1, 2], [2, 1])) == [2.5, 1]
end

"A small statement on vectors is a Julia loop, and must mean what the library's would."
function test_small_statements()
    rng = Xoshiro(2)
    for count in (0, 8, IxView.MOST_SMALL_ELEMENTS + 1)
        x, y = rand(rng, 5), rand(rng, 5)
        i, j = rand(rng, 1:5, count), rand(rng, Int32(1):Int32(5), count)
        expected = copy(x)
        @views expected[i] .-= 2 .* y[j] ./ 3
        @views expected[i] .+= expected[j]
        @ixviews x[i] .-= 2 .* y[j] ./ 3
        @ixviews x[i] .+= x[j] # it reads them all first
        @test x == expected
    end
    x = zeros(3)
    @test fault_of(() -> ixview(x, SVector(1, 0, 3)) .+= SVector(1.0, 2.0, 3.0)).position == 2
    @test x == [1, 0, 3]
    index = [2, 3, 1]
    ixview(index, index) .= [7, 8, 9]
    @test index == [9, 7, 8]
    @test_throws DimensionMismatch ixview(x, [1, 2]) .+= [1.0, 2.0, 3.0]
    @test_throws "offset arrays" ixview(x, view([1, 2, 3], Base.IdentityUnitRange(2:3))) .+= 1.0
    @test occursin("index", IxView.explain(() -> ixview(x, [1]) .+= 1.0))
end
