# `map`, and the comparisons of whole arrays, as dotted expressions.

"""
Base's own arrays, beside which one of ours decides what a function does. With `AbstractArray` here,
our methods would be ambiguous with those of other packages.
"""
const Plain = Union{Array,BitArray,AbstractRange,around(REARRANGEMENTS, Array)}
const Familiar = Union{IxArray,Plain}

"Whether the library can read all of these together, element for element."
function are_alike(arrays::AbstractArray...)::Bool
    readable(A) = is_readable(eltype(A)) && !Base.has_offset_axes(A)
    return all(map(readable, arrays)) && allequal(map(size, arrays))
end

"""
`lazy.(f.(arrays...))`, or nothing if `f` or its result does not fuse. Base's own code then runs on
a copy, which keeps the order and the number of the calls for a function that has effects.
"""
function fused(f::F, arrays::Vararg{AbstractArray,M}) where {F,M}
    bc = Broadcasted{Style}(f, arrays)
    f isa Functor && return Broadcast.broadcasted(lazy, bc)
    S = may_be_missing(bc) ? nothing : Base.promote_op(f, map(eltype, arrays)...)
    ((S === nothing || is_storable(S)) && are_alike(arrays...)) || return nothing
    node = mapped(f, Any[leaf(A) for A in arrays], S)
    node === nothing && return nothing
    T = S === nothing ? element_type(node) : S
    return View{T,ndims(first(arrays)),home(bc)}(node, :checked)
end

"The first of these arrays that is ours, and on a GPU if any is."
function leading(arrays::Tuple)
    ours = Base.filter(A -> A isa IxArray, arrays)
    return ours[something(Base.findfirst(on_gpu, ours), 1)]
end

function map_arrays(f::F, arrays::Vararg{AbstractArray,M}) where {F,M}
    parts = map(resolved, arrays)
    v = fused(f, parts...)
    return v === nothing ? sent_back(map(f, map(on_host, parts)...), leading(parts)) : copy(v)
end

function map_arrays!(f::F, destination::AbstractArray, arrays::Vararg{AbstractArray,M}) where {F,M}
    parts = map(resolved, arrays)
    if size(destination) == size(first(parts)) && fused(f, parts...) !== nothing
        Broadcast.materialize!(Style(), destination, Broadcasted{Style}(f, parts))
        return destination
    end
    return through_host!(host -> map!(f, host, map(on_host, parts)...), destination)
end

function mapreduce_arrays(f::F, op::O, arrays::Tuple; keywords...) where {F,O}
    parts = map(resolved, arrays)
    elements = fused(f, parts...)
    return Base.reduce(op, elements === nothing ? map_arrays(f, parts...) : elements; keywords...)
end

# One method for each place of the first array that is ours.
for count in 0:2
    before = [Symbol(:A, k) for k in 1:count]
    typed = [:($name::Plain) for name in before]
    @eval Base.map(f, $(typed...), A::IxArray, rest::Familiar...) =
        map_arrays(f, $(before...), A, rest...)
    @eval Base.map!(f, B::Plain, $(typed...), A::IxArray, rest::Familiar...) =
        map_arrays!(f, B, $(before...), A, rest...)
    count > 0 && @eval Base.mapreduce(f, op, $(typed...), A::IxArray, rest::Familiar...; kw...) =
        mapreduce_arrays(f, op, ($(before...), A, rest...); kw...)
end

Base.map!(f, B::IxArray, A::Familiar, rest::Familiar...) = map_arrays!(f, B, A, rest...)
Base.mapreduce(f, op, A::IxArray, B::Familiar, rest::Familiar...; keywords...) =
    mapreduce_arrays(f, op, (A, B, rest...); keywords...)
Base.map(f, A::around(REARRANGEMENTS, IxArray)) = map(f, as_view(A))

"Whether `same`, which is `==` or `isequal`, holds for two arrays."
function compare(same::F, a::AbstractArray, b::AbstractArray) where {F}
    A, B = resolved(a), resolved(b)
    axes(A) == axes(B) || return false
    reachable = device(A) == device(B) || cpu() in (device(A), device(B))
    matches = reachable ? fused(same, A, B) : nothing
    if matches isa AbstractArray{Bool}
        count(matches) == length(A) && return true
        all(matches) || return false
        # What is left out of both counts was skipped, and is zero in a copy.
    end
    return same(on_host(A), on_host(B))
end

for (A, B) in ((IxArray, AbstractArray), (AbstractArray, IxArray), (IxArray, IxArray))
    @eval Base.:(==)(a::$A, b::$B) = compare(==, a, b)
    @eval Base.isequal(a::$A, b::$B) = compare(isequal, a, b)
    @eval Base.isapprox(a::$A, b::$B; keywords...) = isapprox(on_host(a), on_host(b); keywords...)
end
