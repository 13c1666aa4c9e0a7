# Base's functions of numbers whose own methods cannot be traced, written with those that can.

"The intrinsics that methods reach without first calling a function that is one operation."
const INTRINSICS = Dict{String,Any}(
    "not_int" => ~,
    "and_int" => &,
    "or_int" => |,
    "xor_int" => xor,
    "add_float" => +,
    "sub_float" => -,
    "mul_float" => *,
    "div_float" => /,
    "floor_llvm" => floor,
    "ceil_llvm" => ceil,
    "trunc_llvm" => trunc,
    "rint_llvm" => round,
    "sqrt_llvm" => sqrt,
    "flipsign_int" => (x, y) -> ifelse(y < 0, -x, x),
    "fpiseq" => (x, y) -> (x === y) | (isnan(x) & isnan(y)),
    "ctpop_int" => x -> ones_of(UInt64(unsigned(x))) % typeof(x),
    "cttz_int" => x -> count_ones(~x & (x - one(x))) % typeof(x),
    "ctlz_int" => x -> count_zeros(smeared(unsigned(x))) % typeof(x),
)

function ones_of(x::UInt64)::UInt64
    pairs = x - (x >> 1 & 0x5555555555555555)
    fours = (pairs & 0x3333333333333333) + (pairs >> 2 & 0x3333333333333333)
    return (((fours + fours >> 4) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56
end

"`x` with every bit below its highest one set too."
smeared(x::Unsigned) = foldl((y, by) -> y | y >> by, (1, 2, 4, 8, 16, 32); init = x)

function truncated(::Type{T}, x::Real) where {T}
    x isa Integer && return x % T
    wide, above = x isa Float16 ? Float32(x) : x, 2.0f0 * (typemax(T) ÷ 2 + 1)
    fits = T <: Signed ? abs(wide) < above : (-1 < wide) & (wide < above)
    return trunc(T, ifelse(fits, wide, oftype(wide, typemin(T))))
end

const SUBSTITUTES = IdDict{Any,Any}(
    sincos => x -> (sin(x), cos(x)),
    exp10 => x -> oftype(float(x), 10)^x,
    unsafe_trunc => truncated,
)
for (plain, fast) in Base.FastMath.fast_op
    isdefined(Base, plain) && (SUBSTITUTES[getglobal(Base.FastMath, fast)] = getglobal(Base, plain))
end
