function test_faults(device)
    on(A) = DeviceArray(A; device)

    @testset "a bad index is caught, and the next operation works" begin
        data = on(zeros(4))
        fault = fault_of(() -> ixview(data, on([1, 5, 4, 0])) .+= 1.0)
        @test fault isa IxView.BoundsError
        @test (fault.index, fault.position, fault.count) == (5, 2, 2)
        @test (fault.axis, fault.extent) == (1, 4)
        @test sprint(showerror, fault) ==
              "IxView.BoundsError: index 5 at position 2 is out of bounds for axis 1 with size 4 " *
              "(2 bad elements)\n  in the destination of update(add)"
        ixview(data, on([2, 2, 3, 4])) .+= 1.0
        @test holds(data, [1.0, 2, 1, 2])
    end

    @testset "a view's first use agrees with its later ones: $mode" for mode in (:checked, :wrap)
        data = device == IxView.cpu() ? zeros(2) : on(zeros(2))
        v = ixview(data, Int8[2, 2, 3]; mode)
        for round in 1:3
            mode === :wrap ? (v .+= round) : @test fault_of(() -> v .+= round).position == 3
        end
        @test holds(data, [mode === :wrap ? 6.0 : 0.0, 12.0])
    end

    @testset "strict writes nothing" begin
        data = on(zeros(4))
        @test fault_of(() -> ixview(data, [1, 5]; mode = :strict) .= 1.0).index == 5
        @test holds(data, zeros(4))
    end

    @testset "axes and positions are Julia's: $I" for (I, expected) in Any[
        ([1, 3], 1, [1 2; 3 4]) => (3, 2, 1, 2),
        (1, [1 9; 2 8], :) => (9, 3, 2, 3),
        ([1 2; 2 1], 2, [-1]) => (-1, 1, 3, 4),
        (:, [CartesianIndex(1, 1), CartesianIndex(4, 1)]) => (4, 2, 2, 3),
        ([25],) => (25, 1, 1, 24),
        ([typemax(UInt64)],) => (typemax(UInt64), 1, 1, 24),
    ]
        fault = fault_of(() -> Array(ixview(on(zeros(2, 3, 4)), I...)))
        @test (fault.index, fault.position, fault.axis, fault.extent) == expected
    end

    @testset "a fault names the operand that held the index" begin
        x, M, good, bad = on([1, 2]), on([1 2; 3 4]), [1, 2], [1, 3]
        operand(statement) = fault_of(statement).operand
        @test operand(() -> @ixviews x[bad] .+= M[good]) == 0
        @test operand(() -> @ixviews x[good] .+= x .* M[bad, 1] .+ M[good]) == 1
        @test operand(() -> @ixviews x .= M[good, 1] .+ M[x[bad]]) == 2
        @test operand(() -> @ixviews x .= Int8.(M[good] .^ 3) .+ x[bad]) == 2
        @test operand(() -> @ixviews M .= M[good, good] .+ M[good, bad]) == 2
        @test operand(() -> prepare(on(bad), 2)) === nothing
        fault = fault_of(() -> x .= ixview(M, good) .+ ixview(x, bad))
        @test endswith(sprint(showerror, fault), "in indexed source 2 of assign")
    end

    @testset "what a `:skip` destination skips cannot fault" begin
        x, y = on([0, 0]), on([5, 6])
        ixview(x, [2, 0], mode = :skip) .+= ixview(y, [1, 9]) .÷ [1, 0]
        @test holds(x, [0, 5])
    end

    @testset "an index is tested at each use" begin
        idx = [1]
        v = ixview(on([1.0, 2.0]), idx)
        @test v[1] == 1.0
        idx[1] = 5
        @test fault_of(() -> v[1]).index == 5
    end

    @testset "a later operation is dropped, or never queued" begin
        data = on(zeros(2))
        fault = fault_of() do
            ixview(data, 1:1) .= 1.0
            ixview(data, [3]) .= 2.0
            ixview(data, 2:2) .= 3.0
        end
        @test fault.operation == "assign"
        @test holds(data, [1.0, 0.0])
    end

    @testset "arithmetic faults" begin
        x = on([8, 8])
        fault = fault_of(() -> x .÷= [2, 0])
        @test (fault.kind, fault.position) == (:division, 2)
        @test occursin("division by zero at position 2", sprint(showerror, fault))
        @test holds(x, [4, 8])
        fault = fault_of(() -> x .^ [-2, 1])
        @test (fault.kind, fault.value, fault.position) == (:power, -2, 1)
        @test fault_of(() -> round.(Int32, on([1.5, NaN]))).kind === :inexact
    end

    @testset "what Base cannot convert is skipped: $T from $values" for (T, values) in Any[
        Int64 => [2.0, 1.5],
        Int8 => [-128, 128],
        UInt8 => Float32[255, -1],
        UInt64 => [typemax(Int64), -1],
        Int64 => UInt64[typemax(Int64), UInt64(2)^63],
        Bool => [1, 2],
    ]
        @test_throws InexactError convert(T, values[2])
        x = on(zeros(T, 2))
        fault = fault_of(() -> x .= values)
        @test (fault.kind, fault.position, fault.count) == (:inexact, 2, 1)
        @test holds(x, T[values[1], 0])
    end

    @testset "integer updates take whole numbers only" begin
        x = on(Int32[1, typemax(Int32)])
        v = ixview(x, [1, 1])
        v .+= 1.0
        v .+= 1
        @test_throws InexactError v .+= 1.5
        @test_throws InexactError v .+= 2^40
        @test_throws "unique = true" v ./= 2
        @test fault_of(() -> v .+= [0.5, 1.0]).kind === :inexact
        @test fault_of(() -> x .+= 1).value == 2^31
        @test fault_of(() -> ixview(x, [2], unique = true) .+= 1).value == 2^31
        @test holds(x, Int32[7, typemax(Int32)])
        @test_throws "imaginary" v .+= 1.0im
        @test_throws "imaginary" x .= on([1.0im, 0])
    end
end
