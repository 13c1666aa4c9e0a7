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
    share!(node, C_NULL)
    return View{node.type,rank(node),DeviceArray}(node, :checked)
end

"""
    IxView.to_dlpack(A::IxView.DeviceArray; stream = C_NULL) -> Ptr{Cvoid}

A `DLManagedTensorVersioned` with the axes of `A` in reverse, which shares its memory and keeps that
alive until the caller calls its deleter.

`stream` is the `CUstream` on which the consumer uses it, and must outlive the tensor. It waits for
the work on `A` so far, and the memory is not reused until it has passed what was queued on it
before the deleter. The host does not wait.
"""
function to_dlpack(A::DeviceArray; stream::Ptr = C_NULL)::Ptr{Cvoid}
    note_use!(A.node)
    share!(A.node, stream)
    loan, out = Ref(C_NULL), Ref(C_NULL)
    check(Raw.ixv_lend(A.node, stream, loan))
    error = Raw.ixv_to_dlpack(loan[], 0, out)
    Raw.ixv_release(loan[])
    check(error)
    return out[]
end
