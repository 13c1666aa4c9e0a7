"Stands for Statistics' `mean`, which only one part of the suite loads."
function average end
IxView.is_mean(::typeof(average)) = true

function test_groups(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(8)
    # Group 2 is a hub, and groups 1 and 9 are empty.
    index = [rand(rng, Bool) ? 2 : rand(rng, 3:8) for _ in 1:3000]
    A = Float64.(rand(rng, -40:-1, 3, 3000))
    members = [findall(==(group), index) for group in 1:9]
    each(f, none) = [isempty(m) ? none : f(A[row, m], m) for row in 1:3, m in members]
    D, prepared = on(A), prepare(on(index), 9)

    @testset "$(nameof(typeof(groups[1])))" for groups in ((on(index), 9), (prepared,))
        sums = IxView.reduce_groups(+, lazy.(2 .* D), groups...)
        @test sums isa DeviceArray && holds(sums, each((x, _) -> 2sum(x), 0.0))
        greatest = each((x, _) -> maximum(x), 0.0)
        @test holds(IxView.reduce_groups(max, D, groups...), greatest)
        values, positions = IxView.findmax_groups(D, groups...)
        @test holds(values, greatest) && holds(positions, each((x, m) -> m[argmax(x)], 3001))
        @test holds(IxView.findmin_groups(D, groups...)[2], each((x, m) -> m[argmin(x)], 3001))
    end

    @testset "a mean leaves out skipped elements" begin
        means = each((x, _) -> sum(x) / length(x), 0.0)
        @test holds(IxView.reduce_groups(average, D, prepared), means)
        some = ixview(on([1, 2]), [1, 7, 2]; mode = :skip)
        @test holds(IxView.reduce_groups(average, some, [1, 1, 1], 2), [1.5, 0])
    end

    @testset "sums can be ordered or reproducible" begin
        w, expected = uneven(rng, 3000), zeros(9)
        view(expected, index) .+= w
        @test holds(IxView.reduce_groups(+, on(w), index, 9; ordered = true), expected)
        sums() = Array(IxView.reduce_groups(+, on(w), index, 9; reproducible = true))
        @test sums() == sums() ≈ expected
    end

    @testset "modes and faults are a view's" begin
        x = on([2.0, 3.0, 5.0])
        @test holds(IxView.reduce_groups(*, x, [2, 0, 2], 2; mode = :skip), [1.0, 10.0])
        @test holds(IxView.findmin_groups(x, [3, 0, 2], 2; mode = :wrap)[2], [1, 2])
        fault = fault_of(() -> IxView.reduce_groups(+, D, [3; index[2:end] .% 2 .+ 1], 2))
        @test (fault.index, fault.position, fault.axis, fault.extent) == (3, 1, 2, 2)
    end

    @testset "offsets give each entry its column" begin
        columns = IxView.prepare_offsets(on([1, 3, 3, 4]), 3)
        @test (size(columns), IxView.extent(columns), issorted(columns)) == ((3,), 3, true)
        @test holds(ixview(on([10, 20, 30]), columns), [10, 10, 30])
        @test holds(IxView.findmax_groups(on([1.0, 2.0, 4.0]), columns)[2], [2, 4, 3])
        part = IxView.prepare_offsets(2:3, 4; mode = :skip, device)
        @test holds(IxView.reduce_groups(+, [1.0, 2.0, 4.0, 8.0], part), [2.0])
        for wrong in ([0, 2, 3], [1, 3, 2, 4], [1, 3])
            @test thrown(() -> IxView.prepare_offsets(on(wrong), 3)).code === :range
        end
    end

    # What follows tests the package's own rules, and would cost a GPU many kernels.
    device == IxView.cpu() || return

    @testset "the types are those of IxView.reduce" begin
        by(op, x) = IxView.reduce_groups(op, x, [1, 1, 2], 3)
        @test holds(by(+, Int8[100, 100, 1]), [200, 1, 0])
        @test holds(by(min, UInt8[7, 9, 255]), UInt8[7, 255, 0])
        @test holds(by(*, [2.0im, 3im, 5]), [-6.0 + 0im, 5, 1])
        flags = [true, false, true]
        @test holds(by(+, flags), [1, 1, 0]) && holds(by(|, flags), [true, true, false])
        @test holds(by(&, flags), [false, true, true])
        @test holds(IxView.reduce_groups(+, ones(Float16, 5000), fill(1, 5000), 1), Float16[5000])
        @test holds(IxView.reduce_groups(max, Float64[], Int[], 2), [0.0, 0.0])
    end

    @testset "wrong arguments" begin
        @test_throws "needs an `extent`" IxView.reduce_groups(+, D, index)
        @test_throws "-1 groups" IxView.reduce_groups(+, D, index, -1)
        @test_throws "given by integers" IxView.findmax_groups(D, index .> 2, 2)
        @test_throws "cannot combine" IxView.reduce_groups(-, D, prepared)
        @test_throws DimensionMismatch IxView.reduce_groups(+, [1.0], index, 9)
        @test_throws DimensionMismatch IxView.findmin_groups(D, prepared, 10)
        @test_throws "prepared with mode" IxView.reduce_groups(+, D, prepared; mode = :clip)
        @test_throws "offsets are integers" IxView.prepare_offsets([1.0], 0)
        @test_throws ":checked or :skip" IxView.prepare_offsets([1], 0; mode = :wrap)
    end
end
