# `transpose` and `adjoint` of our arrays of numbers.

"""
What `F`, which is `transpose` or `adjoint`, makes of an array of ours. It stands for
LinearAlgebra's wrappers, whose methods would go element by element.
"""
struct Transposed{T,F,P<:IxArray{T}} <: IxArray{T,2}
    parent::P
    node::Node
    size::Dims{2}
end

const IxVecOrMat{T} = Union{IxArray{T,1},IxArray{T,2}}

"As in LinearAlgebra, its product with a vector is a number."
const Row{T} = Transposed{T,<:Any,<:IxArray{T,1}}

function Transposed(::F, A::IxVecOrMat{T}) where {F,T}
    node = renewable(() -> (F === typeof(adjoint) ? conjugated : identity)(transposed(A.node)))
    return Transposed{T,F,typeof(A)}(A, node, size_tuple(node, Val(2)))
end

Base.transpose(A::IxVecOrMat{<:Number}) = Transposed(transpose, A)
Base.adjoint(A::IxVecOrMat{T}) where {T<:Number} = Transposed(T <: Real ? transpose : adjoint, A)
Base.transpose(A::Transposed{<:Number,typeof(transpose)}) = A.parent
Base.adjoint(A::Transposed{<:Real,typeof(transpose)}) = A.parent
Base.adjoint(A::Transposed{<:Complex,typeof(adjoint)}) = A.parent

Base.getproperty(A::Transposed, name::Symbol) =
    name === :node ? current(getfield(A, :node)) : getfield(A, name)

Base.parent(A::Transposed) = A.parent
home(A::Transposed) = home(A.parent)
mode(A::Transposed)::Symbol = mode(A.parent)

function host_element(A::Transposed{T,F,<:Union{View,DeviceArray}}, I::ScalarIndex...) where {T,F}
    return F.instance(A.parent[reverse(checked_position(A, I))...])::T
end

"The library can only read a conjugate, so a write to one goes to the transpose, conjugated."
const Conjugated = Union{Transposed{<:Complex,typeof(adjoint)},Adjoint{<:Complex,<:IxArray}}

function Base.fill!(A::Transposed{T,typeof(adjoint)}, value) where {T<:Complex}
    fill!(A.parent, conj(convert(T, value)))
    return A
end

store_element!(A::Transposed{<:Complex,typeof(adjoint)}, value, I::Tuple) =
    setindex!(transpose(A.parent), conj(value), I...)

store_selected!(A::Conjugated, values::AbstractArray, I::Tuple) =
    store_selected!(transpose(parent(A)), conjugates(values), I)

store_elements!(A::Conjugated, source::AbstractArray)::Nothing =
    store_elements!(transpose(parent(A)), conjugates(source))

conjugates(A::AbstractArray) = conj(A)
conjugates(A::IxArray) = lazy.(conj.(A))

function store_broadcast!(A::Conjugated, bc::Broadcasted, label::String)::Nothing
    plain = transpose(parent(A))
    conjugate(x) = Broadcasted{Style}(conj, (x,))
    # An update must stay one, so that repeats accumulate.
    if bc.f in (+, -, *, /) && length(bc.args) == 2 && bc.args[1] === A
        update = Broadcasted{Style}(bc.f, (plain, conjugate(bc.args[2])))
        return store_broadcast!(plain, update, label)
    end
    if plain.node.repeats && mentions(tree(bc), describe(A))
        refuse_repeats(tree(bc)::Call, eltype(A))
    end
    return store_broadcast!(plain, conjugate(bc), label)
end
