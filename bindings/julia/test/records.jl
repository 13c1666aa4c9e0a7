# Arrays of static vectors, tuples and structs, and tuples as indices.

function test_records(device)
    on = device == IxView.cpu() ? copy : A -> DeviceArray(A; device)
    rng = Xoshiro(3)
    index, x = rand(rng, 1:4, 9), Float64.(rand(rng, -9:9, 9))
    vectors = [SVector(y, 2y, 1.0) for y in x]

    @testset "$(eltype(A)) is moved whole" for A in Any[
        vectors,
        Users.Tally.(x),
        [(y, Int8(y), 'a' + Int(y)) for y in x],
        [SMatrix{6,6}(ntuple(n -> Float32(n * y), 36)) for y in x],
        Int128.(x) .<< 70,
    ]
        B = on(A)
        @test holds(ixview(B, index), A[index]) && ixview(B, index)[2] === A[index[2]]
        @ixviews B[:] = B[9:-1:1]
        @test holds(B, reverse(A))
        @ixviews B[index] .= on(A) # the last of several wins, and is not mixed with the others
        @test holds(B, setindex!(reverse(A), A, index))
        fill!(ixview(reshape(B, 3, 3), :, [true, false, true]), A[1])
        @test Array(B)[[1:3; 7:9]] == fill(A[1], 6)
        @test holds(IxView.filter(on(A), x .> 0), A[x .> 0])
    end

    @testset "a function reads a whole struct before it writes any of it" begin
        particles = [Users.Particle(SVector{2,Float32}((y, -y)), n) for (n, y) in enumerate(x)]
        grid = on(reshape(particles, 3, 3))
        ixview(grid, :, :) .= Users.mirrored.(grid)
        @test holds(grid, reshape(Users.mirrored.(particles), 3, 3))
    end

    @testset "repeats accumulate, field by field" begin
        sums, tallies = fill(SVector(0f0, 0f0, 0f0), 4), fill(Users.Tally(0), 4)
        ours, own = on(sums), on(tallies)
        @ixviews ours[index] .-= 2 .* on(vectors)
        @views sums[index] .-= 2 .* vectors
        @ixviews own[index] .+= Users.Tally.(on(x))
        @views tallies[index] .+= Users.Tally.(x)
        @test holds(ours, sums) && holds(own, tallies)
        crossed(t) = Users.Tally(t.count)
        @test_throws "`copy` what reads them" @ixviews own[index] .+= crossed.(own[reverse(index)])
        @ixviews own[index] .+= crossed.(copy(own[reverse(index)]))
        @views tallies[index] .+= crossed.(tallies[reverse(index)])
        @test holds(own, tallies)
        turned(v) = SVector(v[2], v[1], v[3])
        @test_throws "not an update" @ixviews ours[index] .= turned.(ours[index])
    end

    @testset "a fault counts records and the array's own axes" begin
        M = on(reshape(vectors, 3, 3))
        fault = fault_of(() -> @ixviews M[2, [1, 4]] .+= Ref(SVector(1.0, 1.0, 1.0)))
        @test (fault.index, fault.position, fault.axis, fault.count) == (4, 2, 2, 1)
        @test Array(M)[2, :] == [vectors[2] + SVector(1, 1, 1), vectors[5], vectors[8]]
        pairs = ((a, b) -> (a, 6 ÷ b)).(ixview(on([1 2; 3 4]), :, :), on([1 2; 3 6]))
        @test holds(pairs, [(1, 6) (2, 3); (3, 2) (4, 1)])
        divisors = ixview(on([1 0; 1 1]), :, :)
        fault = fault_of(() -> ixview(pairs, :, :) .= (b -> (0, 6 ÷ b)).(divisors))
        @test (fault.position, fault.count) == (3, 1)
        @test holds(pairs, [(0, 6) (2, 3); (0, 6) (0, 6)])
    end

    @testset "what takes only numbers says so" begin
        @test_throws "not Main.Users.Tally" IxView.to_dlpack(DeviceArray(Users.Tally.(x); device))
        @test_throws "not Main.Users.Tally" IxView.unique(on(Users.Tally.(x)))
    end
end

function test_cells(device)
    on = device == IxView.cpu() ? copy : A -> DeviceArray(A; device)
    rng = Xoshiro(4)
    x = Float64.(rand(rng, -9:9, 6))
    cells = [SVector(ntuple(_ -> rand(rng, Int32(1):Int32(6)), 3)) for _ in 1:5]
    matrices = [SMatrix{3,3}(ntuple(_ -> rand(rng, -3.0:3.0), 9)) for _ in cells]

    @testset "a cell selects its corners" begin
        at(A) = [map(n -> A[n], cell) for cell in cells]
        points = SVector.(x, -x)
        @test holds(@ixviews(on(x)[on(cells)]), at(x))
        @test holds(ixview(on(x), on(Tuple.(cells))), Tuple.(at(x)))
        @test holds(@ixviews(sum.(on(points)[cells])), sum.(at(points)))
        @test holds(ixview(on([x'; 2x']), :, cells), permutedims([at(x) at(2x)]))
    end

    @testset "an update goes to each corner" begin
        y, counts, expected = on(zeros(6)), on(zeros(Int, 6)), zeros(6)
        @ixviews y[on(cells)] .+= on(matrices) .* on(x)[on(cells)]
        for (cell, K) in zip(cells, matrices)
            view(expected, cell) .+= K * map(n -> x[n], cell)
        end
        @test holds(y, expected)
        prepared = prepare(cells, 6; device)
        @ixviews y[prepared] .+= on(matrices) .* on(x)[prepared]
        @test holds(y, 2expected) && size(prepared) == (5,)
        @test fault_of(() -> prepare([(1, 2), (2, 3)], 2; device)).position == 2
        @ixviews counts[Tuple.(cells)] .+= 1
        @test holds(counts, [sum(cell -> count(==(n), cell), cells) for n in 1:6])
        @ixviews y[[(1, 6)]] .= 9
        @test holds(y, [9; 2expected[2:5]; 9])
    end

    @testset "a bad corner skips its cell, which the fault names" begin
        y = on(zeros(4))
        fault = fault_of(() -> ixview(y, [(1, 2), (2, 3), (4, 5)]) .+= [(1, 2)])
        @test (fault.index, fault.position, fault.count) == (5, 3, 1)
        @test holds(y, [1.0, 3, 2, 0])
        @test fault_of(() -> Array(first.(ixview(y, [(1, 2), (3, 9)])))).index == 9
        @test_throws "an index must be" ixview(on(zeros(4, 4)), [1:3, 2:4])
    end

    @testset "a tuple for each axis is a coordinate" begin
        M = on(zeros(2, 2, 3))
        ixview(M, :, on([(1, 3), (2, 1), (1, 3)])) .+= [1, 10]
        @ixviews M[[SVector(2, 2, 2)]] .= 5
        ixview(M, 1, 1, [(1,)]) .= 7
        @test holds(M, [7.0 1; 0 10;;; 0 0; 0 5;;; 2 0; 20 0])
        @test holds(ixview(M, DeviceArray([CartesianIndex(2, 1, 3)]; device)), [20.0])
        fault = fault_of(() -> copy(ixview(M, :, [(1, 1), (1, 4)])))
        @test (fault.index, fault.position, fault.axis) == (4, 2, 3)
    end
end
