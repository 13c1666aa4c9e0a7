# The library's errors as exceptions, 1-based and in Julia's axis order.

"""
What only the data could show. Every fault has these fields:

- `position`: the linear position of the first bad element, or 0 if a functor failed while it
  combined or compared two
- `count`: how many elements were bad, and so skipped
- `dropped`: how many later operations were dropped
- `later_count`: how many more elements were bad in later operations that still ran
- `operation`: such as `"update(add)"`
- `label`: the source line under [`@ixviews`](@ref) or [`@fused`](@ref), else `""`
- `statement`: its number in a block, else 0
"""
abstract type Fault <: Exception end

"""
A [`Fault`](@ref): `index`, at `position` in its index array, is outside `1:extent` on `axis`.

`operand` says whose index it was: 0 for the destination's, `n` for that of the `n`th indexed source
from the left, or `nothing` if it was no operand's, as in [`prepare`](@ref) or a functor.

If a functor gave the index, `array` says which of its bound arrays it was for, and is otherwise 0.
`index` then counts from 1 too, and `position` is that of the call.
"""
struct BoundsError <: Fault
    index::Union{Int64,UInt64}
    axis::Int
    extent::Int
    operand::Union{Int,Nothing}
    array::Int
    position::Int
    count::Int
    dropped::Int
    later_count::Int
    operation::String
    label::String
    statement::Int
end

"""
A [`Fault`](@ref) at `position` in the destination. By `kind`, `value` is:

- `:division`: the divisor, 0
- `:power`: the negative exponent of an integer
- `:inexact`: the number that is out of an integer type's range, or NaN for any other that the
  type cannot hold
"""
struct ArithmeticError <: Fault
    kind::Symbol
    value::Union{Int64,Float64}
    position::Int
    count::Int
    dropped::Int
    later_count::Int
    operation::String
    label::String
    statement::Int
end

"""
A [`Fault`](@ref): the call of a functor at `position` ran `fail(code)`. Or, if `array` is not 0, it
wrote to that one of its bound arrays where it may only read.
"""
struct FunctorError <: Fault
    code::Int32
    array::Int
    position::Int
    count::Int
    dropped::Int
    later_count::Int
    operation::String
    label::String
    statement::Int
end

"""
A [`Fault`](@ref): the mask of [`compact!`](@ref) or [`findall!`](@ref) `kept` more rows than the
destination's `capacity`. Those that fit are written.
"""
struct CapacityError <: Fault
    kept::Int
    capacity::Int
    position::Int
    count::Int
    dropped::Int
    later_count::Int
    operation::String
    label::String
    statement::Int
end

"""
A [`Fault`](@ref): the element at `position` is `missing`, but was stored or read where only plain
numbers can be.
"""
struct NullError <: Fault
    position::Int
    count::Int
    dropped::Int
    later_count::Int
    operation::String
    label::String
    statement::Int
end

"""
A [`Fault`](@ref): a function that was translated into the kernel threw for the element at
`position`. `site` says what it threw, and where.
"""
struct ThrownError <: Fault
    site::String
    position::Int
    count::Int
    dropped::Int
    later_count::Int
    operation::String
    label::String
    statement::Int
end

"""
The library refused a call, and queued nothing. `code` is `:argument`, `:type`, `:shape`, `:range`,
`:overflow`, `:limit`, `:device`, `:memory`, `:driver`, `:compile` or `:capture`. For a functor
that does not compile, `message` has the compiler's text.
"""
struct LibraryError <: Exception
    code::Symbol
    message::String
end

"The function `f` cannot be part of a GPU's kernel with these types of `arguments`, for a `reason`."
struct FusionError <: Exception
    f::Any
    arguments::Vector{Any}
    reason::String
end

const ERROR_CODES = Dict(
    Raw.IXV_ERROR_ARGUMENT => :argument,
    Raw.IXV_ERROR_TYPE => :type,
    Raw.IXV_ERROR_SHAPE => :shape,
    Raw.IXV_ERROR_RANGE => :range,
    Raw.IXV_ERROR_OVERFLOW => :overflow,
    Raw.IXV_ERROR_LIMIT => :limit,
    Raw.IXV_ERROR_DEVICE => :device,
    Raw.IXV_ERROR_MEMORY => :memory,
    Raw.IXV_ERROR_DRIVER => :driver,
    Raw.IXV_ERROR_COMPILE => :compile,
    Raw.IXV_ERROR_CAPTURE => :capture,
    Raw.IXV_ERROR_INTERRUPTED => :interrupted,
)

"Throw the error that a call returned, if any. `operands` are what it broadcast together."
check(error::Ptr{Cvoid}, operands::Union{Nothing,Vector} = nothing)::Nothing =
    error == C_NULL ? nothing : throw(exception(error, operands))

is_error(error::Ptr{Cvoid}, code::Int32)::Bool =
    error != C_NULL && Raw.ixv_error_code(error) == code

"Translate an error, and release it."
@noinline function exception(error::Ptr{Cvoid}, @nospecialize(operands))::Exception
    try
        code = Raw.ixv_error_code(error)
        if code == Raw.IXV_ERROR_SHAPE && operands !== nothing
            # The library's own text has the sizes in reverse.
            sizes = join((Tuple(sizes_of(node)) for node in operands), ", ", " and ")
            return DimensionMismatch("cannot broadcast sizes $sizes together")
        end
        code >= Raw.IXV_FAULT_BOUNDS && return fault(error, code)
        message = unsafe_string(Raw.ixv_error_message(error))
        if code != Raw.IXV_ERROR_COMPILE
            message = replace(message, BOUND_ARRAY => number -> string(parse(Int, number) + 1))
        end
        return LibraryError(get(ERROR_CODES, code, :unknown), message)
    finally
        Raw.ixv_release(error)
    end
end

# The library's messages count a functor's arrays from 0.
const BOUND_ARRAY = r"(?<=\barray )\d+"

function fault(error::Ptr{Cvoid}, code::Int32)::Fault
    common = (
        Raw.ixv_error_position(error) + 1,
        Raw.ixv_error_count(error),
        Raw.ixv_error_dropped(error),
        Raw.ixv_error_later_count(error),
        unsafe_string(Raw.ixv_error_operation(error)),
        unsafe_string(Raw.ixv_error_label(error)),
        Raw.ixv_error_statement(error),
    )
    index = Raw.ixv_error_index(error)
    array = Int(Raw.ixv_error_functor_array(error)) + 1
    if code == Raw.IXV_FAULT_FUNCTOR
        return FunctorError(Raw.ixv_error_functor_code(error), array, common...)
    elseif code == Raw.IXV_FAULT_BOUNDS && array > 0
        from_one = index == typemax(index) ? index % UInt64 + 1 : index + 1
        axis = Raw.ixv_error_axis(error) + 1 # a bound array has Julia's order in the library too
        return BoundsError(from_one, axis, Raw.ixv_error_extent(error), nothing, array, common...)
    elseif code == Raw.IXV_FAULT_BOUNDS
        written = Raw.ixv_error_index_dtype(error) == Raw.IXV_U64 ? index % UInt64 : index
        axis = Raw.ixv_error_ndim(error) - Raw.ixv_error_axis(error)
        number = Int(Raw.ixv_error_operand(error))
        operand = number < 0 ? nothing : number
        return BoundsError(written, axis, Raw.ixv_error_extent(error), operand, 0, common...)
    elseif code == Raw.IXV_FAULT_CAPACITY
        return CapacityError(index, Raw.ixv_error_extent(error), common...)
    elseif code == Raw.IXV_FAULT_NULL
        return NullError(common...)
    elseif code == Raw.IXV_FAULT_ASSERTION
        return ThrownError(site_text(index), common...)
    elseif code == Raw.IXV_FAULT_CAST
        return ArithmeticError(:inexact, Raw.ixv_error_value(error), common...)
    end
    return ArithmeticError(code == Raw.IXV_FAULT_POWER ? :power : :division, index, common...)
end

function cause(e::BoundsError)::String
    outside = "is out of bounds for axis $(e.axis) with size $(e.extent)"
    e.array == 0 && return "index $(e.index) at position $(e.position) $outside"
    written = "$(e.index - 1) in the C text"
    return "index $(e.index) ($written) $outside of the functor's array $(e.array)$(call_site(e))"
end

function cause(e::FunctorError)::String
    e.array == 0 && return "the functor failed with code $(e.code)$(call_site(e))"
    return "the functor wrote to its array $(e.array), which it may only read$(call_site(e))"
end

cause(e::CapacityError)::String =
    "the mask keeps $(counted(e.kept, "row")), but the destination has room for $(e.capacity)"

cause(e::NullError)::String =
    "the element at position $(e.position) is missing, where only plain numbers can be. " *
    "Replace it with `coalesce.(v, value)`, or keep it in an `IxView.Column`"

cause(e::ThrownError)::String = "the element at position $(e.position) threw $(e.site)"

call_site(e::Fault)::String = e.position > 0 ? ", at position $(e.position)" : ""

function cause(e::ArithmeticError)::String
    at = "at position $(e.position)"
    e.kind === :division && return "integer division by zero $at"
    e.kind === :power && return "an integer is raised to the negative power $(e.value) $at"
    what = isnan(e.value) ? "the number" : string(e.value)
    return "$what $at has no exact value in the integer type that it is converted to"
end

counted(count::Int, noun::String, plural::String = noun * 's')::String =
    string(count, ' ', count == 1 ? noun : plural)

operand_text(::Fault)::String = ""

function operand_text((; operand)::BoundsError)::String
    operand === nothing && return ""
    return operand == 0 ? "the destination of " : "indexed source $operand of "
end

function Base.showerror(io::IO, e::Fault)
    print(io, "IxView.", nameof(typeof(e)), ": ", cause(e), " (")
    print(io, e.position > 0 ? counted(e.count, "bad element") : "the result means nothing")
    e.dropped > 0 && print(io, "; ", counted(e.dropped, "later operation"), " dropped")
    e.later_count > 0 && print(io, "; ", counted(e.later_count, "more bad element"), " later")
    print(io, ")\n  in ", operand_text(e))
    print(io, e.statement > 0 && !isempty(e.label) ? "statement $(e.statement), " : "", e.operation)
    print(io, isempty(e.label) ? "" : ", queued at ", e.label)
end

Base.showerror(io::IO, e::LibraryError) = print(io, "IxView.LibraryError: ", e.message)

"An anonymous function is named by where it was written."
function function_name(@nospecialize(f))::String
    f isa ByCorners && return function_name(f.f)
    (f isa Function && !(f isa Functor) && startswith(string(nameof(f)), '#')) || return string(f)
    isempty(methods(f)) && return string(f)
    method = first(methods(f))
    return "(anonymous function at $(method.file):$(method.line))"
end

function Base.showerror(io::IO, e::FusionError)
    signature = join(("::$type" for type in e.arguments), ", ")
    print(io, "IxView.FusionError: cannot fuse ", function_name(e.f), "(", signature, ")")
    print(io, " into a kernel: ", e.reason, ".\n  Write it without that, make it an ")
    print(io, "`IxView.Functor`, or apply it to `Array(v)`.")
end
