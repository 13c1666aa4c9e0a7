# `@inbounds`, inference and allocation concern compiled code, which the rest of the suite is not.
module Compiled
using IxView
using IxView: lazy, prepare

plain(x, i) = IxView.mode(ixview(x, i))
promised(x, i) = IxView.mode(@inbounds ixview(x, i))
with_keyword(x, i) = IxView.mode(@inbounds ixview(x, i; unique = true))
explicit(x, i) = IxView.mode(@inbounds ixview(x, i; mode = :checked))
rewritten(x, i) = IxView.mode(@inbounds @ixviews x[i])
add!(x, i) = IxView.mode(@inbounds ixview(x, i) .+= 1.0)

function own_loop(v)
    total = zero(eltype(v))
    @inbounds for i in eachindex(v)
        total += v[i]
    end
    return total
end

library_loop(v) = findprev(iszero, v, length(v))

@noinline at_next_collection(f) = (finalizer(_ -> f(), Ref(0)); nothing)
@noinline run_and_forget(f) = (wait(Threads.@spawn f()); wait(Threads.@spawn nothing); nothing)

function bytes_allocated(v)
    v .+= 1
    v .+= 1
    return @allocated v .+= 1
end

element_update!(r, dofs, values) = (@ixviews r[dofs] .+= 2 .* values; nothing)

function bytes_for_element(r, dofs, values)
    element_update!(r, dofs, values)
    return @allocated element_update!(r, dofs, values)
end

"Each takes a Float32 matrix and a vector of indices."
const TYPE_STABLE = Any[
    "one index" => (M, i) -> ixview(vec(M), i; mode = :wrap),
    "mixed indices" => (M, i) -> ixview(M, 1:2, CartesianIndex(1), :, fill(1, 1, 1)),
    "an update" => (M, i) -> ixview(M, i, :) .+= 2 .* ixview(M, 1:1, :),
    "a new array" => (M, i) -> ifelse.(ixview(M, i) .> 0, sqrt.(ixview(M, i) .^ 2), 0.5) .+ i',
    "a conversion" => (M, i) -> floor.(Int16, ixview(M, i)) .% UInt8,
    "no axes" => (M, i) -> ixview(M, 1, 1) .+ 1,
    "a lazy index" => (M, i) -> ixview(M, lazy.(CartesianIndex.(i, min.(i, 1)))),
    "@ixviews" => (M, i) -> @ixviews(M[i .+ 1] .-= M[i] ./ M[begin:2]),
    "a prepared index" => (M, i) -> ixview(vec(M), prepare(i, 4; mode = :wrap), ordered = true),
    "prepared rows" => (M, i) -> (p = prepare(i, 2); @ixviews M[p, :] .+ M[p, p]),
    "prepared elsewhere" => (M, i) -> copy(ixview(M, prepare([1 2], 4; device = IxView.cpu()))),
    "records" => (M, i) -> copy(ixview(M, tuple.(i, i) .|> reverse)) .|> x -> (x, x > 0),
    "cells" => (M, i) -> copy(ixview(vec(M), lazy.(tuple.(i, i, i)))),
    "a mask" => (M, i) -> copy(@ixviews M[i .> 1, :]),
    "an element" => (M, i) -> ixview(M, i)[end],
    "copies" => (M, i) -> (v = ixview(M, i, :); (copy(v), Array(v), similar(v), v[:, 1])),
    "shapes" => (M, i) -> (v = ixview(M, i, :); (v', reshape(v, 1, :), permutedims(v, (2, 1)))),
]

halve(x) = x / 2

function bytes_for_callbacks(count)
    x = rand(count)
    work() = (IxView.for_each!(halve, x); IxView.bulk(+, count, 2); IxView.sort(x; lt = >))
    work()
    return @allocated work()
end

const TWICE = IxView.Functor{Float64}("double twice(float x) { return 2 * x; }", "twice")

"Each takes a view or `DeviceArray` that is a Float32 matrix."
const TYPE_STABLE_ALGORITHMS = Any[
    "a functor" => A -> TWICE.(A) .+ 1,
    "a new functor" => A -> (IxView.Functor{Int8}("int f;", "f"; state = 1, arrays = ([1], [2])),),
    "a Julia function" => A -> IxView.Functor(halve).(A) .> 1,
    "reduce" => A -> (IxView.reduce(+, A), IxView.reduce(hypot, A; dims = 1, init = 0)),
    "Base's totals" => A -> (sum(A), prod(A; init = 1.0), maximum(abs, A), sum(halve, A)),
    "Base's dims" => A -> (sum(A; dims = 1), minimum(A; dims = (1, 2)), sum(TWICE, A; dims = 2)),
    "any and all" => A -> (any(isnan, A), all(lazy.(A .> 0)), any(lazy.(A .> 0); dims = 1)),
    "sorts" => A -> (v = vec(A); (IxView.sort(v), IxView.sortperm(v), IxView.sort_by_key(v, v))),
    "Base's sorts" => A -> (v = vec(A); (sort(v), sortperm(v; rev = true), sort(v; by = halve))),
    "searches" => A -> (cumsum(A; dims = 2), unique(A), searchsortedlast.(Ref(vec(A)), A)),
    "extremes" => A -> (findmin(A; dims = 1), IxView.findmin_groups(A, [1, 1], 1)),
]
end
