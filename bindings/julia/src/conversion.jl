# Julia's conversions, made of the library's casts. A number stays a Julia value until its type
# is known, so that `π` and `2im` work, and a bad one throws Base's own InexactError at once.

const Operand = Union{Node,Number}

"Whether the library's operations take `x`: an array of its numbers, or one of Base's own numbers."
is_operand(@nospecialize(x))::Bool =
    x isa Node ? !is_record(x) : is_bases_number(x)

is_bases_number(@nospecialize(x))::Bool =
    x isa Element || x isa Union{Irrational,BigInt,BigFloat,Int128,UInt128} ||
    x isa Rational && x.num isa Element || x isa Complex && is_bases_number(real(x))

type_of(@nospecialize(x))::Type = x isa Node ? x.type : Core.Typeof(x)

"A value of an operand's type that is in every function's domain."
sample(@nospecialize(x)) = x isa Node ? one(x.type) : x isa AbstractIrrational ? x : one(x)

"The type that Base gives `f` of these operands. If it has no such method, Base says so."
result_type(@nospecialize(f), @nospecialize(a))::DataType = typeof(f(sample(a)))
result_type(@nospecialize(f), @nospecialize(a), @nospecialize(b))::DataType =
    typeof(f(sample(a), sample(b)))

"`x % T` between integers, and otherwise `convert(T, x)`."
function wrapped(@nospecialize(x::Operand), @nospecialize(T::Type))::Node
    (T <: Integer && T !== Bool && type_of(x) <: Integer) || return converted(x, T)
    return x isa Node ? cast(x, T) : scalar(x % T)
end

"`convert(T, x)`: an element for which Base throws InexactError is a fault."
function converted(@nospecialize(x), @nospecialize(T::Type))::Node
    has_array(x) || return constant(typeof(x) === T ? x : convert(T, x))
    x isa Node && x.type === T && return x
    (is_operand(x) && T <: Element) || return translated(Base.Fix1(convert, T), Any[x])
    S = x.type
    if S <: Complex && !(T <: Complex)
        throw(ArgumentError("converting $S to $T would lose the imaginary part. Use `real`."))
    end
    (T <: Integer && S !== Bool) || return cast(x, T)
    T === Bool && return checked_bool(x)
    S <: Integer && return checked_integer(x, T)
    return cast(nan_unless(binary(Raw.IXV_EQUAL, unary(Raw.IXV_TRUNC, x), x), x), T)
end

# The library tests only a cast from a float, and only for NaN and range. So the other tests are
# put to it in that form.
nan_unless(good::Node, x::Node)::Node = choose(good, x, converted(NaN, x.type))

function checked_bool(x::Node)::Node
    truth = cast(x, Bool)
    good = binary(Raw.IXV_EQUAL, truth, x)
    return cast(cast(nan_unless(good, cast(truth, Float32)), UInt8), Bool)
end

function checked_integer(x::Node, @nospecialize(T::Type))::Node
    S = x.type
    typemin(T) <= typemin(S) && typemax(S) <= typemax(T) && return cast(x, T)
    sizeof(T) < 8 && return cast(cast(x, Float64), T)
    # A Float64 would round good 64-bit values, so only the bad ones go through it.
    result = cast(x, T)
    good = binary(Raw.IXV_EQUAL, result, x)
    return binary(Raw.IXV_OR, result, cast(choose(good, scalar(0.0), cast(x, Float64)), T))
end
