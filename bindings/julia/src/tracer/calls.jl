# Tracing a call: as one operation on numbers if it is one, and otherwise through its method.

const MAX_DEPTH = 200

"The value of `arguments[1](arguments[2:end]...)`, or `Thrown()`."
function call!(tape::Tape, arguments::Vector{Any})
    k = findfirst(x -> x isa Cases, arguments)
    if k !== nothing
        answers = Any[]
        result = call_each_case!(tape, arguments, k, answers)
        is_test = varies(result) && all(answer -> answer isa Bool, answers)
        is_test && push!(tape.verdicts, Verdict(result, arguments[k], answers))
        return result
    end
    length(tape.calls) < MAX_DEPTH || refuse(ENDLESS)
    push!(tape.calls, Call(arguments, nothing))
    value = dispatch!(tape, arguments[1], arguments[2:end])
    pop!(tape.calls)
    return value
end

call!(tape::Tape, @nospecialize(f), @nospecialize(arguments...)) = call!(tape, Any[f, arguments...])

"Make the call for each case of argument `k` that is not yet among the `answers`."
function call_each_case!(tape::Tape, arguments::Vector{Any}, k::Int, answers::Vector{Any})
    (; conditions, values), outer, first = arguments[k]::Cases, tape.path, length(answers) + 1
    own = setindex!(copy(arguments), values[first], k)
    first == length(values) && return last(push!(answers, call!(tape, own)))
    tape.path, others = branch!(tape, conditions[first])
    yes = last(push!(answers, call!(tape, own)))
    tape.path = others
    no = call_each_case!(tape, arguments, k, answers)
    tape.path = outer
    return yes isa Thrown ? no : no isa Thrown ? yes : chosen!(tape, conditions[first], yes, no)
end

function dispatch!(tape::Tape, @nospecialize(f), arguments::Vector{Any})
    f isa Core.IntrinsicFunction && return intrinsic!(tape, f, arguments)
    f isa Union{Core.Builtin,New,SplatNew} && return builtin!(tape, f, arguments)
    f === RETURN_TYPE && return inferred_type!(tape, arguments)
    if f === ntuple && length(arguments) == 2 && type_of(arguments[2]) === Int
        return call!(tape, ntuple, arguments[1], Val(constant!(tape, arguments[2]))) # with no Array
    end
    if is_constant(f) && !isempty(arguments)
        value = is_captured_array(arguments[1]) ? read_array!(tape, f, arguments) :
                operation!(tape, f, arguments)
        value === nothing || return value
    end
    all(is_uniform, arguments) && is_uniform(f) && return uniform_call!(tape, f, arguments)
    return through_method!(tape, f, arguments)
end

"`declared` has the types that `invoke` was given."
function through_method!(tape::Tape, @nospecialize(f), arguments::Vector{Any}, declared = nothing)
    signature = Tuple{type_of(f),Any[type_of(x) for x in arguments]...}
    match = declared === nothing ? find_method(signature, tape.world) :
            find_invoked(signature, Tuple{type_of(f),declared.parameters...}, tape.world)
    match === nothing && return throw!(tape, "a MethodError of `$(callee_name(f))`")
    tape.calls[end].method = match.method
    return run_method!(tape, match, pushfirst!(copy(arguments), f))
end

"Tracing sees what a call reads, and is quicker than compiling it. The host can make a pure one."
function uniform_call!(tape::Tape, @nospecialize(f), arguments::Vector{Any})
    depth, path = length(tape.calls), tape.path
    try
        return through_method!(tape, f, arguments)
    catch failure
        failure isa Untranslatable || rethrow()
        values = Any[whole!(tape, x) for x in Any[f, arguments...]]
        is_data = all(x -> isbits(present(x)) || present(x) isa Union{Type,Symbol,Tuple}, values)
        types = Tuple{Any[type_of(x) for x in arguments]...}
        (is_data && failure.cause !== ENDLESS && is_pure(present(values[1]), types)) || rethrow()
        resize!(tape.calls, depth)
        tape.path = path
        return on_host!(tape, Base.invokelatest, values)
    end
end

function inferred_type!(tape::Tape, arguments::Vector{Any})
    signature = constant!(tape, arguments[end])
    length(arguments) == 1 || (signature = Tuple{type_of(arguments[1]),signature.parameters...})
    return Base.invokelatest(RETURN_TYPE, signature)
end

is_number(@nospecialize(x))::Bool = x isa Step ? x.type <: Element : x isa Union{Number,Type}

"A call as one step, or nothing if the library has no such operation."
function operation!(tape::Tape, @nospecialize(f), arguments::Vector{Any})
    all(is_number, arguments) || return nothing
    if !any(varies, arguments)
        is_plain = all(x -> x isa Union{Step,Element} || x isa Type && x <: Element, arguments)
        return is_plain && is_arithmetic(f) ? on_host!(tape, f, arguments) : nothing
    end
    fixed = fixed_offset(tape, f, arguments)
    fixed === nothing || return fixed
    haskey(SUBSTITUTES, f) && return call!(tape, SUBSTITUTES[f], arguments...)
    T = rule_type(f, Any[x isa Step ? Some(x.type) : x for x in arguments])
    T === nothing && return nothing
    converts = f isa Type || f === convert || f === float || f === identity
    converts && type_of(arguments[end]) === T && return arguments[end]
    if can_fault(f, T, arguments)
        arguments = Any[type_of(x) <: Element ? guarded!(tape, x) : x for x in arguments]
    end
    return add_step!(tape, T, f, arguments, true)
end

"An integer as a step and a constant that is added to it."
function base_and_offset(x::Step)::Tuple{Step,Int}
    x.type === Int || return x, 0
    (; f, arguments) = x
    if (f === Int || f === convert) && varies(arguments[end]) && arguments[end].type <: Signed
        return base_and_offset(arguments[end])
    end
    if (f === (+) || f === (-)) && length(arguments) == 2 && arguments[2] isa Int
        base, offset = base_and_offset(arguments[1])
        return base, f(offset, arguments[2])
    end
    return x, 0
end

"""
`f` of two integers that lie a fixed distance apart, or nothing. So `k-1:k+1` has a fixed length. An
order is taken for fixed only in Base's own code, since the sums could wrap.
"""
function fixed_offset(tape::Tape, @nospecialize(f), arguments::Vector{Any})
    length(arguments) == 2 && all(x -> varies(x) && x.type === Int, arguments) || return nothing
    (a, from), (b, to) = base_and_offset(arguments[1]), base_and_offset(arguments[2])
    a === b || return nothing
    is_order = f === (<) || f === (<=) || f === (>) || f === (>=)
    is_exact = f === (-) || f === (==) || f === (!=)
    return is_exact || is_order && users_call(tape) < length(tape.calls) - 1 ? f(from, to) : nothing
end

"Whether an operation with a result of the type `T` has operands that are faults."
function can_fault(@nospecialize(f), T::DataType, arguments::Vector{Any})::Bool
    T <: Integer || return false
    last = arguments[end]
    if f === div || f === rem || f === fld || f === mod || f === (^)
        mixes_signs = any(x -> type_of(x) === UInt64, arguments) && !allequal(type_of.(arguments))
        return !(last isa Type) && (mixes_signs || !(last isa Integer && last > 0))
    end
    if f isa Type || arguments[1] isa Type
        S = type_of(last)
        return !(S <: Integer && typemin(T) <= typemin(S) && typemax(S) <= typemax(T))
    end
    # These convert a signed operand to an unsigned one's type.
    converts = f === min || f === max || f === clamp
    return converts && T <: Unsigned && any(x -> type_of(x) <: Signed, arguments)
end

"Whether a value is an array in memory, which the kernel reads."
is_captured_array(@nospecialize(x))::Bool =
    present(x) isa Union{DenseArray,IxArray} && !isbits(present(x))

function read_array!(tape::Tape, @nospecialize(f), arguments::Vector{Any})
    array, indices = arguments[1], arguments[2:end]
    all(index -> type_of(index) <: Whole, indices) || return nothing
    if (f === size || f === length) && all(is_uniform, indices)
        return on_host!(tape, f, arguments, true)
    end
    T = eltype(type_of(array))
    (f === getindex && is_storable(T)) || return nothing
    is_empty = on_host!(tape, iszero, Any[on_host!(tape, length, Any[array], true)])
    pinned!(tape, is_empty) && return throw!(tape, "BoundsError")
    element = varying!(tape, T, Gather(), array, Any[guarded!(tape, i) for i in indices]...)
    return unpacked!(tape, element)
end

is_users(method::Method)::Bool = !(nameof(Base.moduleroot(method.module)) in LIBRARIES)

const LIBRARIES = (:Base, :Core, :IxView, :LinearAlgebra, :Random, :Printf, :StaticArrays)

"The number of the innermost call that is of the user's own method, or 0."
users_call(tape::Tape)::Int =
    something(findlast(call -> call.method !== nothing && is_users(call.method), tape.calls), 0)

function whereabouts(tape::Tape)::String
    k = users_call(tape)
    k == 0 && return ""
    (; name, file, line) = tape.calls[k].method::Method
    return " in $(startswith(string(name), '#') ? "the function" : "`$name`") at $file:$line"
end

callee_name(@nospecialize(f))::String = string(is_constant(f) ? f : type_of(f))

"Why the trace has stopped, with the call that the user's code was making."
function explanation(tape::Tape, cause::String)::String
    k = users_call(tape) + 1
    (k > length(tape.calls) || cause === ENDLESS) && return "the code$(whereabouts(tape)) $cause"
    f, arguments... = tape.calls[k].arguments
    types = join(("::$(type_of(x))" for x in arguments), ", ")
    return "the call `$(callee_name(f))($types)`$(whereabouts(tape)) $cause"
end
