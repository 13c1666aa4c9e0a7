# Describing Julia's arrays to the library where they lie.

"The node for an array's own memory, or nothing if strides and indices cannot describe it."
in_place(A::IxArray) = A.node
in_place(A::Array{T}) where {T} = is_optional(T) ? nothing : wrap_strided(A, A)

function in_place(A::Base.ReinterpretArray)
    owner = parent(A)
    return owner isa Array && A isa StridedArray ? wrap_strided(A, owner) : nothing
end

in_place(A::SubArray) =
    through(node -> index_into(node, Any[map(from_one, parentindices(A))...], :checked, false), A)

in_place(A::Base.ReshapedArray) = through(node -> reshaped(node, Int[size(A)...]), A)

in_place(A::PermutedDimsArray{T,N,order}) where {T,N,order} =
    through(node -> permuted(node, Int[order...]), A)

in_place(A::Transpose{<:Number}) = through(transposed, A)
in_place(A::Adjoint{<:Number}) = through(node -> conjugated(transposed(node)), A)
in_place(::AbstractArray) = nothing

conjugated(node::Node)::Node =
    node.type <: Real ? node :
    is_record(node) ? translated(conj, Any[node]) : unary(Raw.IXV_CONJUGATE, node)

function through(make::Function, wrapper::AbstractArray)::Union{Node,Nothing}
    node = in_place(parent(wrapper))
    return node === nothing ? nothing : make(node)
end

wrap_strided(A::AbstractArray{T}, owner::Array) where {T} =
    wrap(Borrowed(owner), Ptr{Cvoid}(pointer(A)), T, Int[size(A)...], Int[strides(A)...])

"The node for a destination or a view's parent, where a copy would lose the writes."
function describe(A::AbstractArray)::Node
    node = in_place(A)
    node === nothing || return node
    if is_optional(eltype(A))
        advice = "For a view of it, write `ixview(IxView.Column(vector))`."
        throw(ArgumentError("IxView cannot work in place on an array with `Missing`. $advice"))
    end
    throw(
        ArgumentError(
            "IxView cannot work in place on a $(typeof(A)). Convert it with `Array` first.",
        ),
    )
end

"The node for a source or an index. What has no strides, such as a range, is collected."
function describe_or_collect(A::AbstractArray)::Node
    Base.require_one_based_indexing(A)
    node = in_place(A)
    node === nothing || return node
    # Its parent may be one that the block writes, and a copy would be made too early.
    A isa Wrapper && recording() !== nothing && refuse_in_block()
    return isbits(A) || A isa AbstractRange ? collected(A) : assuming(collected(A), [NEVER_HOLDS])
end

"Read-only, since a write to the copy would be lost."
function collected(A::Array{T})::Node where {T}
    owner, sizes, steps = Borrowed(A), Int[size(A)...], Int[strides(A)...]
    return wrap(owner, owner.address, T, sizes, steps; flags = Raw.IXV_READ_ONLY)
end

function chunk_bytes(A::BitArray)::Node
    owner = Borrowed(A)
    return wrap(owner, owner.address, UInt8, [cld(length(A), 8)], [1])
end

"A `BitArray` as a source. Its chunks are read where they lie."
packed(A::BitArray)::Node =
    reshaped(derive(Raw.ixv_bits, chunk_bytes(A), 0, length(A)), Int[size(A)...])
