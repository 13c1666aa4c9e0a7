# Functions and element types as users write them. Unlike the rest of the suite, they are inferred.
module Users

include(joinpath(@__DIR__, "..", "..", "..", "examples", "StaticVectors.jl"))

using .StaticVectors
using LinearAlgebra: dot, norm

function physical_flux(q, normal)
    velocity = SVector(q[2], q[3]) / q[1]
    pressure, across = 0.4 * (q[4] - q[1] * dot(velocity, velocity) / 2), dot(velocity, normal)
    pushed = pressure * SVector(0, normal..., across)
    return across * q + pushed, abs(across) + sqrt(1.4 * pressure / q[1])
end

function riemann(a, b, normal)
    (from, slow), (to, fast) = physical_flux(a, normal), physical_flux(b, normal)
    return (from + to - max(slow, fast) * (b - a)) / 2
end

folded(k) = k < 0 ? -k : 2k
or_minus_one(k) = ismissing(k) ? -1 : k

function series(x::Float64, k::Integer)
    total = 0 # an integer until a term is added
    for n in 1:6
        n == k && continue
        total += x^n / n
        abs(total) > 2 && break
    end
    return total
end

function boxed(x, k)
    total = x
    foreach(n -> (n > k && (total += n)), (1, 2, 3))
    return total
end

scaled(x; by = 2, plus = 0) = by * x + plus

function first_above(x, k)
    place = findfirst(>(x), (-1.0, 0.0, 1.0))
    return place === nothing ? k : place
end

@enum Phase SOLID LIQUID GAS

const TABLE = [10.0, 20.0, 30.0]

"Each takes a float and an integer from -3 to 3. No branch that is taken faults."
const FUNCTIONS = Any[
    "a loop with exits" => series,
    "short circuits" => (x, k) -> (x > 0 && k > 0) || k == -2 ? x : -x * k,
    "a divisor in a branch" => (x, k) -> k == 0 ? 0 : 10 ÷ k + mod(7, k),
    "a conversion in a branch" => (x, k) -> k >= 0 ? Int(UInt8(k)) : floor(Int, x < 9 ? x : NaN),
    "a power in a branch" => (x, k) -> k < 0 ? 0 : 2^k,
    "an index in a branch" => (x, k) -> 1 <= k <= length(TABLE) ? TABLE[k] : x,
    "an index of a tuple" => (x, k) -> (x, 2x, 3x, 4x)[abs(k) + 1],
    "a variable that a closure sets" => boxed,
    "a stencil" => (x, k) -> (n = clamp(k, 2, 2); sum(TABLE[m] for m in (n - 1):(n + 1))),
    "a long tuple" => (x, k) -> ntuple(n -> n * sind(x), 12),
    "keywords" => (x, k) -> scaled(x; plus = k) + scaled(k),
    "a result that may be nothing" => first_above,
    "generators" => (x, k) -> sum(ntuple(n -> x^n, 3)) + prod(n * x for n in 1:3),
    "a filter" => (x, k) -> sum(n * x for n in -3:3 if n <= k),
    "a polynomial" => (x, k) -> evalpoly(x, (1, k, 3)),
    "complex numbers" => (x, k) -> cis(x) * complex(x, k) + abs2(x * im),
    "bits" => (x, k) -> (isless(x, -x), isequal(x, k), signbit(x), count_ones(k), leading_zeros(k)),
    "integers" => (x, k) -> (iseven(k), mod1(k, 3), cld(k, 2), flipsign(k, x), hash(k)),
    "fast maths" => (x, k) -> @fastmath(x * k + exp(x) / 2 + max(x, 0)),
    "an enum" => (x, k) -> (phase = x < 0 ? SOLID : k < 0 ? LIQUID : GAS; (phase, phase == GAS)),
    "a constant" => (x, k) -> 1.5,
]

function checked_root(x)
    x >= 0 || throw(DomainError(x, "no root of $x"))
    return floor(Int, sqrt(x))
end

function halved(x)
    while norm(x) > 1
        x /= 2
    end
    return x
end

printed(x) = length(string(x))

mutable struct Material
    density::Float64
    terms::Int
end

(material::Material)(x) = material.density * sum(x^n for n in 1:material.terms)

gravity = 1.0 # neither constant nor typed
weight(mass) = gravity * mass

"Its fields have several types and sizes, with padding between them."
struct Tally
    count::Int32
    lowest::Float32
    seen::Bool
    sum::Float64
    wave::ComplexF32
end

Tally(x::Real) = Tally(1, x, x > 0, x, complex(x, -x))

function Base.:+(a::Tally, b::Tally)
    lowest = min(a.lowest, b.lowest)
    return Tally(a.count + b.count, lowest, a.seen | b.seen, a.sum + b.sum, a.wave + b.wave)
end

struct Particle
    position::SVector{2,Float32}
    id::Int32
end

mirrored(p::Particle) = Particle(SVector(p.position[2], Float32(p.id)), floor(Int32, p.position[1]))

end
