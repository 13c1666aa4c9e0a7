const INTEGERS = Any[Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64]
const FLOATS = Any[Float16, Float32, Float64]
const REALS = Any[Bool; INTEGERS; FLOATS]
const NUMBERS = Any[REALS; ComplexF32; ComplexF64]

function draw(rng, T)
    T === Bool && return rand(rng, Bool)
    T <: Integer && return rand(rng, -9:100) % T
    T <: Real && return T(rand(rng, -40:40) / 8)
    return T(rand(rng, 1:40) / 8, rand(rng, 1:40) / 8 * rand(rng, [-1, 1]))
end

"Base's result, or nothing where it throws."
function attempt(f, arguments)
    try
        return f(arguments...)
    catch failure
        failure isa Union{DomainError,DivideError,InexactError} || rethrow()
        return nothing
    end
end

"Compare `f` with Base on random elements of `types`, the last a scalar if `scalar`."
function agrees(rng, device, f, types; exact, scalar = false)
    rows, expected = Any[], Any[]
    for _ in 1:24
        row = Any[draw(rng, T) for T in types]
        scalar && !isempty(rows) && (row[end] = rows[1][end])
        result = attempt(f, row)
        (result === nothing || is_documented_difference(f, row)) && continue
        push!(rows, row)
        push!(expected, result)
    end
    columns = Any[DeviceArray(T[row[k] for row in rows]; device) for (k, T) in enumerate(types)]
    scalar && (columns[end] = rows[1][end])
    found = Array(copy(fused(f, columns)))
    for (row, a, b) in zip(rows, found, expected)
        zero_quotient = f in (div, fld) && a == b == 0 # its sign is a documented difference
        typeof(a) === typeof(b) && (isequal(a, b) || zero_quotient || !exact && a ≈ b) && continue
        @error "differs from Base" f row found = a expected = b
        return false
    end
    return length(found) == length(expected) > 0
end

"`f.(arguments...)`, unevaluated, without the code that Base compiles for each new expression."
fused(f, arguments) = Broadcast.Broadcasted{IxView.Style}(f, (arguments...,))

function is_documented_difference(f, row)
    f in (div, fld) && iszero(row[2]) && return true
    all(x -> x isa Integer, row) || return false
    f === (^) && return row[2] < 0
    f in (div, rem, fld, mod) || return false
    return any(x -> x isa UInt64, row) && any(x -> x < 0 || x > typemax(Int64), row)
end

function test_arithmetic(device)
    on(A) = DeviceArray(A; device)

    @testset "Julia's rules, not NumPy's" begin
        @test holds(on(Int32[2^24 + 1]) .+ Float32[0], Float32[2^24])
        @test holds(on([-7]) .÷ 2, [-3])
        @test holds(on(Int8[-1]) .+ UInt8[0], UInt8[255])
        @test holds(on([true]) .+ [true], [2])
        @test holds(on([NaN, -Inf, 2]) .* [false, false, true], [0.0, -0.0, 2.0])
        @test holds(on(Float32[1]) .* π .+ 1 // 2 .+ 2im, Float32[1] .* π .+ 1 // 2 .+ 2im)
        @test holds(on([2]) .^ -2 .+ on([1.1]) .^ 3, [2] .^ -2 .+ [1.1] .^ 3)
        @test holds(on([300]) .% UInt8 .+ Float32.(on([1])), Float32[45])
        @test holds(ifelse.(on([true, false]), 1.0, on([5.0, 6.0])), [1.0, 6.0])
        x = on(Float32[2^24, 2^24])
        ixview(x, 1:1) .+= 1.00000001
        ixview(x, [2]) .+= 1.00000001
        @test holds(x, Float32[16777218, 16777218])
    end

    @testset "$f updates $(typeof(start)) under repeats" for (f, start, value) in Any[
        (+, Float16(1), true),
        (*, ComplexF32(1, 2), 2),
        (-, UInt8(9), 2.0),
        (div, Int16(-99), UInt8(4)),
        (mod, Int32(-7), 4),
        (^, Int8(3), 2),
        (min, 5.0f0, NaN),
        (xor, 0x0f, Int8(-1)),
        (|, false, true),
        (<<, Int8(3), 2),
    ]
        x = on([start, start])
        v = ixview(x, [1, 1])
        copyto!(v, fused(f, Any[v, value]))
        @test holds(x, typeof(start)[f(f(start, value), value), start])
    end

    rng = Xoshiro(2)
    inexact = [sqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p, sin, cos, tan, asin, acos]
    append!(inexact, [atan, sinh, cosh, tanh, asinh, acosh, atanh])
    @testset "$f" for (functions, arity, types, exact) in Any[
            (Any[+, -, *, ==, !=], 2, NUMBERS, false),
            (Any[+, -, *, /, min, max, <, <=, >, >=, div, rem, fld, mod], 2, REALS, true),
            (Any[&, |, xor, <<, >>, >>>, ^], 2, INTEGERS, true),
            (Any[^, atan, hypot, copysign], 2, FLOATS, false),
            (Any[-, abs, abs2, conj, real, imag, inv, iszero, isnan], 1, NUMBERS, false),
            (Any[sign, floor, ceil, trunc, round, float, isinf, isfinite], 1, REALS, true),
            (Any[~], 1, INTEGERS, true),
            (Any[!], 1, Any[Bool], true),
            (inexact, 1, Any[FLOATS; Bool], false),
            (Any[clamp, muladd], 3, Any[Int8, Int32, Float32, Float64], true),
        ],
        f in functions

        for _ in 1:SCALE
            chosen = rand(rng, types, arity)
            @test agrees(rng, device, f, chosen; exact, scalar = arity > 1 && rand(rng) < 0.3)
        end
    end
end
