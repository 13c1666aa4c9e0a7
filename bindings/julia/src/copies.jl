# `copyto!` in its forms, and the functions that copy elements into another order.

Base.copyto!(destination::IxArray, source::AbstractArray) = copy_elements!(destination, source)
Base.copyto!(destination::IxArray, source::IxArray) = copy_elements!(destination, source)
Base.copyto!(destination::AbstractArray, source::IxArray) = copy_elements!(destination, source)

# Base has methods of its own for this destination, which would make the last one ambiguous.
Base.copyto!(destination::PermutedDimsArray, source::IxArray) = copy_elements!(destination, source)
Base.copyto!(destination::PermutedDimsArray{T,N}, source::IxArray{T,N}) where {T,N} =
    copy_elements!(destination, source)

function copy_run!(destination, to::Integer, source, from::Integer, count::Integer)
    count < 0 && throw(ArgumentError("cannot copy $count elements"))
    count == 0 && return destination
    copyto!(view(destination, to:(to + count - 1)), view(source, from:(from + count - 1)))
    return destination
end

function copy_block!(destination, to::CartesianIndices, source, from::CartesianIndices)
    isempty(to) && return destination
    if size(to) != size(from)
        throw(ArgumentError("cannot copy a block of size $(size(from)) to size $(size(to))"))
    end
    copyto!(view(destination, to), view(source, from))
    return destination
end

for (D, S) in ((:IxArray, :AbstractArray), (:AbstractArray, :IxArray), (:IxArray, :IxArray))
    @eval Base.copyto!(B::$D, to::Integer, A::$S, from::Integer, count::Integer) =
        copy_run!(B, to, A, from, count)
    @eval Base.copyto!(
        B::$D{T,N},
        to::CartesianIndices{N},
        A::$S{U,N},
        from::CartesianIndices{N},
    ) where {T,U,N} = copy_block!(B, to, A, from)
end

"As in Base, the source goes to the destination's first elements, whatever their shapes."
function copy_elements!(destination::AbstractArray, source::AbstractArray)
    statement(() -> store_elements!(destination, source))
    return destination
end

@noinline @nospecializeinfer function store_elements!(
    @nospecialize(destination),
    @nospecialize(source),
)::Nothing
    count = length(source)::Int
    count <= length(destination) || throw(Core.BoundsError(destination, 1:count))
    to = writable_node(destination)::Union{Node,Nothing}
    if to === nothing
        through_host!(host -> copyto!(host, on_host(source)), destination)
        return nothing
    end
    if Base.has_offset_axes(source) || !is_readable(eltype(source))
        source = copyto!(Array{to.type}(undef, count), on_host(source))
    end
    from = describe_or_collect(source)::Node
    if !(device(from) in (device(to), cpu()))
        if destination isa Array{from.type} && length(destination) == count
            download!(destination, from)
            return nothing
        end
        from = describe_or_collect(Array(source))
    end
    if count < length(destination)
        to = sliced(reshaped(to, [length(destination)]), 1, 1, count, 1)
    end
    return run!(to, nothing, converted(reshaped(from, sizes_of(to)), to.type), "")
end

"The view of `A` with the axes `dims` backwards."
function backwards(A::IxArray{T,N}, dims) where {T,N}
    if !(dims isa Colon || all(in(1:N), dims) && allunique(dims))
        throw(ArgumentError("cannot reverse the axes $dims of an array with $N"))
    end
    steps = ntuple(k -> dims isa Colon || k in dims ? (size(A, k):-1:1) : (1:1:size(A, k)), Val(N))
    return ixview(A, steps...)
end

for V in (:IxArray, :(IxArray{<:Any,1}))
    @eval Base.reverse(A::$V; dims = :) = copy(backwards(resolved(A), dims))
    @eval function Base.reverse!(A::$V; dims = :)
        v = resolved(A)
        copyto!(v, backwards(v, dims))
        return A
    end
end

function Base.reverse!(A::IxArray{T,1}, first::Integer, last::Integer = length(A)) where {T}
    first < last && reverse!(ixview(A, first:last))
    return A
end

Base.reverse(A::IxArray{T,1}, first::Integer, last::Integer = length(A)) where {T} =
    reverse!(copy(A), first, last)

Base.repeat(A::IxArray; counts...) = sent_back(repeat(Array(A); counts...), A)
