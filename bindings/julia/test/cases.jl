# tests/bindings.cases: the statements that every binding runs.

const CASE_TYPES =
    Dict("f64" => Float64, "f32" => Float32, "i64" => Int64, "i32" => Int32, "u8" => UInt8)

const CASE_VERBS = Dict(
    "add" => (v, w) -> v .+= w,
    "subtract" => (v, w) -> v .-= w,
    "multiply" => (v, w) -> v .*= w,
    "divide" => (v, w) -> v ./= w,
    "minimum" => (v, w) -> v .= min.(v, w),
    "maximum" => (v, w) -> v .= max.(v, w),
    "xor" => (v, w) -> v .⊻= w,
    "floor_divide" => (v, w) -> v .= fld.(v, w),
    "trunc_divide" => (v, w) -> v .÷= w,
    "assign" => (v, w) -> v .= w,
    "gather" => (v, w) -> w .= v,
)

numbers(T, text) = T[parse(T, word) for word in split(text)]

"A fault as the file writes it, which counts from 0."
case_text(e::IxView.BoundsError) = "bounds $(e.index - 1) $(e.position - 1) $(e.extent) $(e.count)"
case_text(e::IxView.ArithmeticError) = "$(e.kind) $(e.position - 1) $(e.count)"

function test_cases(device)
    root = IxView.checkout()
    if root === nothing
        println("Skipping the shared cases: they are in the repository, not in the package.")
        return @test_skip root !== nothing
    end
    lines = filter(!startswith('#'), readlines(joinpath(root, "tests", "bindings.cases")))
    rows = [strip.(split(line, '|')) for line in lines if !isempty(line)]
    @test !isempty(rows)
    on = device == IxView.cpu() ? identity : A -> DeviceArray(A; device)

    @testset "$name" for (name, verb, type, mode, data, index, values, expected, fault) in rows
        T = CASE_TYPES[type]
        x, w = on(numbers(T, data)), numbers(T, values)
        w = length(w) == 1 && verb != "gather" ? w[1] : on(w)
        v = ixview(x, on(numbers(Int, index) .+ 1); mode = Symbol(mode))
        if isempty(fault)
            CASE_VERBS[verb](v, w)
        else
            @test case_text(fault_of(() -> CASE_VERBS[verb](v, w))) == fault
        end
        @test holds(verb == "gather" ? w : x, numbers(T, expected))
    end
end
