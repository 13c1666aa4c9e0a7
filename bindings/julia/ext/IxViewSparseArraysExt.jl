"SparseArrays' methods for any other array are ambiguous with ours, or go element by element."
module IxViewSparseArraysExt

using IxView: IxView, IxArray
using SparseArrays: AbstractSparseMatrixCSC, AbstractCompressedVector

Base.copyto!(A::IxArray{<:Any,2}, S::AbstractSparseMatrixCSC) = IxView.copy_elements!(A, S)
Base.copyto!(S::AbstractCompressedVector, A::IxArray{<:Any,1}) = copyto!(S, Array(A))

function Base.copyto!(
    A::IxArray{<:Any,2},
    to::CartesianIndices{2},
    S::AbstractSparseMatrixCSC{T},
    from::CartesianIndices{2},
) where {T}
    return IxView.copy_block!(A, to, S, from)
end

Base.:*(S::AbstractSparseMatrixCSC, A::IxArray{<:Any,1}) = IxView.sent_back(S * Array(A), A)
Base.:*(S::AbstractSparseMatrixCSC, A::IxArray{<:Any,2}) = IxView.sent_back(S * Array(A), A)
Base.:*(A::IxArray{<:Any,2}, S::AbstractSparseMatrixCSC) = IxView.sent_back(Array(A) * S, A)

end
