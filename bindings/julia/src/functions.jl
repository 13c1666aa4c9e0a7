# The functions that fuse. A rule takes a function and its arguments, and gives the node that has
# Base's type and value, or nothing if it cannot. Base itself is asked for the result's type, and
# the operands are cast to it, so the library's own promotion never decides.

"A dotted call whose arguments are calls, nodes or Julia values."
struct Call
    f::Any
    arguments::Vector{Any}
    statement::Any # for a Julia loop: see `within`
end

Call(@nospecialize(f), arguments::Vector) = Call(f, arguments, nothing)

cube(x) = x^3

const BINARY = IdDict{Any,Int32}(
    (+) => Raw.IXV_ADD,
    (-) => Raw.IXV_SUBTRACT,
    (*) => Raw.IXV_MULTIPLY,
    (/) => Raw.IXV_DIVIDE,
    fld => Raw.IXV_FLOOR_DIVIDE,
    mod => Raw.IXV_FLOOR_REMAINDER,
    div => Raw.IXV_TRUNC_DIVIDE,
    rem => Raw.IXV_TRUNC_REMAINDER,
    (^) => Raw.IXV_POWER,
    min => Raw.IXV_MINIMUM,
    max => Raw.IXV_MAXIMUM,
    (&) => Raw.IXV_AND,
    (|) => Raw.IXV_OR,
    xor => Raw.IXV_XOR,
    (<<) => Raw.IXV_SHIFT_LEFT,
    (>>) => Raw.IXV_SHIFT_RIGHT,
    atan => Raw.IXV_ATAN2,
    hypot => Raw.IXV_HYPOT,
    copysign => Raw.IXV_COPYSIGN,
)

const COMPARISONS = IdDict{Any,Int32}(
    (==) => Raw.IXV_EQUAL,
    (!=) => Raw.IXV_NOT_EQUAL,
    (<) => Raw.IXV_LESS,
    (<=) => Raw.IXV_LESS_EQUAL,
    (>) => Raw.IXV_GREATER,
    (>=) => Raw.IXV_GREATER_EQUAL,
)

"Functions that are computed in the type of their result."
const UNARY = IdDict{Any,Int32}(
    (-) => Raw.IXV_NEGATE,
    (~) => Raw.IXV_NOT,
    (!) => Raw.IXV_NOT,
    floor => Raw.IXV_FLOOR,
    ceil => Raw.IXV_CEIL,
    trunc => Raw.IXV_TRUNC,
    round => Raw.IXV_ROUND,
    sqrt => Raw.IXV_SQRT,
    cbrt => Raw.IXV_CBRT,
    exp => Raw.IXV_EXP,
    exp2 => Raw.IXV_EXP2,
    expm1 => Raw.IXV_EXPM1,
    log => Raw.IXV_LOG,
    log2 => Raw.IXV_LOG2,
    log10 => Raw.IXV_LOG10,
    log1p => Raw.IXV_LOG1P,
    sin => Raw.IXV_SIN,
    cos => Raw.IXV_COS,
    tan => Raw.IXV_TAN,
    asin => Raw.IXV_ASIN,
    acos => Raw.IXV_ACOS,
    atan => Raw.IXV_ATAN,
    sinh => Raw.IXV_SINH,
    cosh => Raw.IXV_COSH,
    tanh => Raw.IXV_TANH,
    asinh => Raw.IXV_ASINH,
    acosh => Raw.IXV_ACOSH,
    atanh => Raw.IXV_ATANH,
)

"Functions that are computed in the type of their argument."
const PROPERTIES = IdDict{Any,Int32}(
    abs => Raw.IXV_ABS,
    real => Raw.IXV_REAL,
    imag => Raw.IXV_IMAG,
    isnan => Raw.IXV_IS_NAN,
    isinf => Raw.IXV_IS_INF,
    isfinite => Raw.IXV_IS_FINITE,
)

"Functions that take any number of arguments, in any order."
const ASSOCIATIVE = Any[+, *, min, max, &, |, xor]

"Functions for which Base wraps integers to their common type, where the others convert them."
const MODULAR = Any[+, -, *, &, |, xor]

# A closure over `f` would have a type that is built at each call.
function among(@nospecialize(f), functions::Vector{Any})::Bool
    for g in functions
        g === f && return true
    end
    return false
end

function are_operands(arguments::Vector{Any}, count::Int)::Bool
    return length(arguments) == count && all(is_operand, arguments)
end

"The value of a tree: a node, or a Julia value if no array is in it."
evaluate(@nospecialize(leaf)) = leaf
function evaluate((; f, arguments, statement)::Call)
    values = Any[x isa Column && is_predicate(f) ? x : evaluate(x) for x in arguments]
    if any(x -> x isa Column, values) || compares_unlike(f, values) && any(uses_column, arguments)
        return apply_to_columns(f, values, statement)
    end
    return f isa Functor ? apply(f, values) : apply(f, values, statement)
end

rule_of(@nospecialize(f)) = f isa Type && f <: Number ? constructor_rule : get(RULES, f, nothing)

"`f.(arguments...)`, which is `Unstorable` if an array of ours could not hold it."
function apply(@nospecialize(f), arguments::Vector{Any}, @nospecialize(statement) = nothing)
    # Only known functions are computed here, once: `rand.()` must not become a constant.
    is_arithmetic(f) && !any(has_array, arguments) && return f(arguments...)
    node = by_any_rule(f, arguments)
    return node === nothing ? translated(f, arguments, statement) : node
end

"`f.(arguments...)` if it is one of the library's operations, else nothing."
function by_rule(@nospecialize(f), arguments::Vector{Any})
    rule = rule_of(f)
    is_own(x) = x isa Union{Node,Number,Unstorable} && !is_operand(x)
    (rule === nothing || any(is_own, arguments)) && return nothing
    return rule(f, arguments)
end

"`f` as one of the library's operations of one or two operands."
function operator_rule(@nospecialize(f), arguments::Vector{Any})
    if are_operands(arguments, 2) && haskey(BINARY, f)
        return arithmetic(f, arguments[1], arguments[2])
    elseif are_operands(arguments, 1)
        x = arguments[1]::Node
        R = result_type(f, x)
        return haskey(UNARY, f) ? unary(UNARY[f], cast(x, R)) : cast(x, R)
    end
    return nothing
end

function arithmetic(@nospecialize(f), @nospecialize(a), @nospecialize(b))::Union{Node,Nothing}
    if is_closed(f, a, b)
        T = type_of(a)
        return binary(BINARY[f], converted(a, T), converted(b, T))
    end
    R = result_type(f, a, b)
    R <: Element || return nothing
    if f === (^) && b isa Integer && 2 < abs(b) <= MOST_MULTIPLIED && R <: Union{Float32,Float64}
        return power_by_squaring(b < 0 ? apply(inv, Any[a]) : a, Int(abs(b)))
    end
    if f === (*) && has_strong_zero(a, b)
        flag, x = type_of(a) === Bool ? (a, converted(b, R)) : (b, converted(a, R))
        zero = converted(0, R)
        R <: Real && (zero = binary(Raw.IXV_COPYSIGN, zero, x))
        return choose(converted(flag, Bool), x, zero)
    end
    f === copysign && R <: Integer && return nothing
    W = working_type(f, R, type_of(a), type_of(b))
    return cast(binary(BINARY[f], operand(f, a, W), operand(f, b, W)), R)
end

# A call of `pow` takes as long as some 50 products. Up to here they differ only in the last bits.
const MOST_MULTIPLIED = 16

function power_by_squaring(x::Node, power::Int)::Node
    power == 1 && return x
    half = power_by_squaring(x, power ÷ 2)
    square = binary(Raw.IXV_MULTIPLY, half, half)
    return isodd(power) ? binary(Raw.IXV_MULTIPLY, square, x) : square
end

"Whether `f(a, b)` is of the commonest kind, whose one type is far quicker to see than to ask for."
function is_closed(@nospecialize(f), @nospecialize(a), @nospecialize(b))::Bool
    T = type_of(a)
    return (f === (+) || f === (-) || f === (*)) && T === type_of(b) && T !== Bool
end

"In Base `false * NaN` is zero, which makes a product with a mask safe."
function has_strong_zero(@nospecialize(a), @nospecialize(b))::Bool
    A, B = type_of(a), type_of(b)
    return A === Bool && !(B <: Integer) || B === Bool && !(A <: Integer)
end

"The type to compute in. It is wider than the result where Base does not promote the operands."
function working_type(@nospecialize(f), R::DataType, A::DataType, B::DataType)::DataType
    R <: Integer || return R
    f === (^) && return B <: Unsigned ? UInt64 : Int64
    mixed = (A <: Unsigned) != (B <: Unsigned) && A !== UInt64 && B !== UInt64
    return mixed && among(f, Any[div, rem, fld, mod]) ? Int64 : R
end

"`x` as an operand of `f` in the type `W`."
function operand(@nospecialize(f), @nospecialize(x), W::DataType)::Node
    if f === (+) && type_of(x) === Bool && W <: AbstractFloat
        # Adding `false` changes nothing, not even -0.0.
        return choose(converted(x, Bool), converted(1, W), converted(-0.0, W))
    end
    return f === (^) || among(f, MODULAR) ? wrapped(x, W) : converted(x, W)
end

"Base shifts the other way for a negative count, and keeps the type of what is shifted."
function shift_rule(@nospecialize(f), arguments::Vector{Any})
    are_operands(arguments, 2) || return nothing
    x, count = arguments
    R = result_type(f, x, count)
    value = converted(x, R)
    f === (>>>) && (value = cast(value, unsigned(R)))
    forth, back = Raw.IXV_SHIFT_RIGHT, Raw.IXV_SHIFT_LEFT
    f === (<<) && ((forth, back) = (back, forth))
    # Any count from 64 on shifts all bits out, and 64 fits every type.
    distance = apply(min, Any[apply(rem, Any[apply(abs, Any[count]), UInt64]), UInt64(64)])
    by = wrapped(distance, value.type)
    count isa Node || return cast(binary(count < 0 ? back : forth, value, by), R)
    negative = apply(<, Any[count, 0])
    return cast(choose(negative, binary(back, value, by), binary(forth, value, by)), R)
end

"Base compares values, whatever their types, and so does the library's promotion."
function comparison_rule(@nospecialize(f), arguments::Vector{Any})
    are_operands(arguments, 2) || return nothing
    a, b = arguments
    result_type(f, a, b)
    return binary(COMPARISONS[f], comparable(a, b), comparable(b, a))
end

function comparable(@nospecialize(x), @nospecialize(other))::Node
    x isa Node && return x
    T = type_of(other)
    # `v .> 0` need not widen a Float32 `v`.
    T <: AbstractFloat && x isa Real && T(x) == x && return converted(x, T)
    x isa Element && return scalar(x)
    return converted(x, x isa Integer ? Int64 : x isa Real ? Float64 : ComplexF64)
end

function property_rule(@nospecialize(f), arguments::Vector{Any})
    are_operands(arguments, 1) || return nothing
    return unary(PROPERTIES[f], arguments[1]::Node)
end

"`floor(x)` and `floor(T, x)`, and their like."
function rounding_rule(@nospecialize(f), arguments::Vector{Any})
    length(arguments) == 2 || return operator_rule(f, arguments)
    T, x = arguments
    (T isa Type && T <: Integer && x isa Node && x.type <: Real) || return nothing
    x.type <: Integer && return converted(x, T)
    whole = f === trunc && T !== Bool ? x : unary(UNARY[f], x) # a cast truncates by itself
    return T === Bool ? converted(whole, T) : cast(whole, T)
end

"`rem(a, b)`, and `x % T`."
function remainder_rule(@nospecialize(f), arguments::Vector{Any})
    (length(arguments) == 2 && arguments[2] isa Type) || return operator_rule(f, arguments)
    x, T = arguments
    return type_of(x) <: Integer && T <: Base.BitInteger ? wrapped(x, T) : nothing
end

function constructor_rule(@nospecialize(T), arguments::Vector{Any})
    are_operands(arguments, 1) || return nothing
    (T isa DataType && (isabstracttype(T) || T <: Element)) || return nothing
    R = result_type(T, arguments[1])
    return R <: Element ? converted(arguments[1], R) : nothing
end

function convert_rule(@nospecialize(_), arguments::Vector{Any})
    (length(arguments) == 2 && arguments[1] isa Type && arguments[1] <: Number) || return nothing
    return constructor_rule(arguments[1], arguments[2:2])
end

"Functions of one argument that are written with others."
function composite_rule(@nospecialize(f), arguments::Vector{Any})
    are_operands(arguments, 1) || return nothing
    x = arguments[1]::Node
    f === identity && return x
    f === conj && return conjugated(x)
    f === iszero && return apply(==, Any[x, zero(x.type)])
    f === inv && return apply(/, Any[one(x.type), x])
    f === cube && return apply(*, Any[apply(*, Any[x, x]), x])
    if f === abs2
        x.type <: Real && return apply(*, Any[x, x])
        return evaluate(Call(+, Any[Call(abs2, Any[Call(part, Any[x])]) for part in (real, imag)]))
    end
    # What is left is `sign`, which keeps the sign of a zero.
    x.type <: Complex && return nothing
    x.type === Bool && return x
    result = unary(Raw.IXV_SIGN, x)
    return x.type <: Integer ? result : binary(Raw.IXV_COPYSIGN, result, x)
end

"`ifelse`, and the functions of three arguments that are written with others."
function ternary_rule(@nospecialize(f), arguments::Vector{Any})
    are_operands(arguments, 3) || return nothing
    a, b, c = arguments
    f === muladd && return apply(+, Any[apply(*, Any[a, b]), c])
    if f === clamp
        raised = apply(ifelse, Any[apply(<, Any[a, b]), b, a])
        return apply(ifelse, Any[apply(>, Any[a, c]), c, raised])
    end
    type_of(a) === Bool || return nothing
    R = promote_type(type_of(b), type_of(c))
    R <: Element || return nothing
    return choose(converted(a, Bool), converted(b, R), converted(c, R))
end

const RULES = IdDict{Any,Function}()
for (rule, functions) in (
    operator_rule => [keys(BINARY)..., keys(UNARY)..., float],
    shift_rule => [<<, >>, >>>],
    comparison_rule => keys(COMPARISONS),
    property_rule => keys(PROPERTIES),
    rounding_rule => [floor, ceil, trunc, round],
    remainder_rule => [rem],
    convert_rule => [convert],
    composite_rule => [identity, conj, iszero, inv, cube, abs2, sign],
    ternary_rule => [ifelse, clamp, muladd],
)
    # A later row replaces an earlier one.
    foreach(f -> RULES[f] = rule, functions)
end
