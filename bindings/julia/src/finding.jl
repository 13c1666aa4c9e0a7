# Base's functions that look for the elements that pass a test.

"Where `f` holds for the elements of `A`, lazily. It is nothing if Base must call `f` on a copy."
function passing(f::F, A::IxArray) where {F}
    mask = fused(f, A)
    return mask isa Mask ? mask : nothing
end

"The key of the least or greatest of the linear positions `among` that are true, or nothing."
function found_among(op::Union{typeof(min),typeof(max)}, mask::Mask, among::UnitRange{Int})
    none = op === min ? last(among) + 1 : first(among) - 1
    isempty(among) && return nothing
    position = Base.reduce(op, lazy.(ifelse.(ixview(mask, among), among, none)); init = none)
    return position == none ? nothing : keys(mask)[position]
end

function find_end(find::G, op, f::F, A::IxArray) where {G,F}
    mask = passing(f, A)
    return mask === nothing ? find(f, Array(A)) : found_among(op, mask, 1:length(A))
end

Base.findfirst(f::Function, A::IxArray) = find_end(findfirst, min, f, resolved(A))
Base.findlast(f::Function, A::IxArray) = find_end(findlast, max, f, resolved(A))
Base.findfirst(A::IxArray) = findfirst(identity, A)
Base.findlast(A::IxArray) = findlast(identity, A)

function find_all(f::F, A::IxArray) where {F}
    mask = passing(f, A)
    mask === nothing && return found_on_host(f, A)
    return as_keys(A, kept_positions(flattened(mask.node), nothing), Val(1))
end

function found_on_host(f::F, A::IxArray) where {F}
    found = Base.findall(f, Array(A))
    return ndims(A) == 1 ? sent_back(found, A) : found
end

Base.findall(f::Function, A::IxArray) = find_all(f, resolved(A))
Base.findall(f::Base.Fix2{typeof(in)}, A::IxArray) = found_on_host(f, A)
Base.findall(A::IxArray) = Base.findall(identity, A)

function Base.filter(f, A::IxArray{T}) where {T}
    v = resolved(A)
    mask = passing(f, v)
    mask === nothing && return sent_back(Base.filter(f, Array(v)), v)
    return result_of(v, T, Val(1), filtered(flattened(v.node), flattened(mask.node), nothing))
end

Base.in(x, A::IxArray) = any(==(x), A)
Base.in(x, A::Nullable) = any(lazy.(A .== Ref(x)))
