# Arrays to and from other packages, through DLPack. Its axes are Julia's in reverse.

# Where a `DLManagedTensorVersioned` of version 1 has its type's code, and the code of bfloat.
const DLPACK_CODE_OFFSET, DLPACK_BFLOAT = 52, 4

"""
    IxView.from_dlpack(managed::Ptr)

Take over a `DLManagedTensorVersioned` with no copy, as a view with its axes in reverse. On a GPU it
is used in the default stream's order. Its deleter is called once the view and all that shares its
memory are finalized. If this throws, the tensor is still the caller's.
"""
function from_dlpack(managed::Ptr)
    readable = managed != C_NULL && unsafe_load(Ptr{UInt32}(managed)) == 1
    if readable && unsafe_load(Ptr{UInt8}(managed) + DLPACK_CODE_OFFSET) == DLPACK_BFLOAT
        throw(ArgumentError("the tensor's elements are bfloat16, which IxView does not have"))
    end
    out = Ref(C_NULL)
    check(Raw.ixv_from_dlpack(managed, 0, out))
    node = as_resident(adopt(out))
    return View{node.type,rank(node),DeviceArray}(node, :checked)
end

"""
    IxView.to_dlpack(A::IxView.DeviceArray) -> Ptr{Cvoid}

A `DLManagedTensorVersioned` with the axes of `A` in reverse, which shares its memory and keeps that
alive until the caller calls its deleter. It does not wait: work on `A` is on the default stream.
"""
function to_dlpack(A::DeviceArray)::Ptr{Cvoid}
    out = Ref(C_NULL)
    note_use!(A.node)
    check(Raw.ixv_to_dlpack(A.node, 0, out))
    return out[]
end
