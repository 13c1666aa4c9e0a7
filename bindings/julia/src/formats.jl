# Arrow's format strings, and the Julia types that they stand for.

"Values of `type`, each stored as one number. For dates and times that counts `unit`s."
struct Format
    text::String
    type::DataType
    unit::Any
end

Format(text::String, T::DataType) = Format(text, T, nothing)

"The formats of fixed width. A Julia type is written as the first that has it."
const FORMATS = Format[
    Format("c", Int8),
    Format("C", UInt8),
    Format("s", Int16),
    Format("S", UInt16),
    Format("i", Int32),
    Format("I", UInt32),
    Format("l", Int64),
    Format("L", UInt64),
    Format("e", Float16),
    Format("f", Float32),
    Format("g", Float64),
    Format("tdD", Date, Dates.Day),
    Format("tdm", Date, Dates.Millisecond),
    Format("tsm:", DateTime, Dates.Millisecond),
    Format("tss:", DateTime, Dates.Second),
    Format("tsu:", DateTime, Dates.Microsecond),
    Format("tsn:", DateTime, Dates.Nanosecond),
    Format("ttn", Time, Dates.Nanosecond),
    Format("ttu", Time, Dates.Microsecond),
    Format("ttm", Time, Dates.Millisecond),
    Format("tts", Time, Dates.Second),
    Format("tDs", Dates.Second, Dates.Second),
    Format("tDm", Dates.Millisecond, Dates.Millisecond),
    Format("tDu", Dates.Microsecond, Dates.Microsecond),
    Format("tDn", Dates.Nanosecond, Dates.Nanosecond),
]

function find_format(matches::F)::Union{Format,Nothing} where {F}
    position = findfirst(matches, FORMATS)
    return position === nothing ? nothing : FORMATS[position]
end

const Bytelike = Union{AbstractString,AbstractVector{UInt8}}

"The format for elements `T`, other than `missing`. `what` names the column in an error."
function format_for(@nospecialize(T::Type), what::String)::String
    T === Union{} && return "n"
    T === Bool && return "b"
    T <: AbstractString && return "u"
    T <: AbstractVector{UInt8} && return "z"
    format = find_format(format -> format.type === T)
    format === nothing || return format.text
    known = "real numbers, Bools, strings, byte vectors, dates, times or missing"
    throw(ArgumentError("$what has elements of type $T, but a column holds $known of one type"))
end

"The format, with 64-bit offsets if it has offsets and its values take that many `bytes`."
format_for_bytes(format::String, bytes::Integer)::String =
    format in ("u", "z") && bytes > typemax(Int32) ? uppercase(format) : format

epoch(::Type{Date}) = Date(1970)
epoch(::Type{DateTime}) = DateTime(1970)
epoch(::Type{Time}) = Time(0)

"A value as the number or the bytes that its first format stores."
stored(x::Number) = x
stored(x::Dates.Period) = Dates.value(x)
stored(x::Date) = Int32(stored(x - epoch(Date)))
stored(x::Union{DateTime,Time}) = stored(x - epoch(typeof(x)))
stored(x::AbstractVector{UInt8}) = convert(Vector{UInt8}, x)

function stored(x::AbstractString)
    text = String(x)
    isvalid(text) || throw(ArgumentError("the string $(repr(text)) is not valid UTF-8"))
    return codeunits(text)
end

"The value that the number `x` stands for. One that `T` cannot hold is an `InexactError`."
restored(::Type{T}, unit::Type, x) where {T<:Dates.Period} = T(unit(x))
restored(::Type{Date}, unit::Type, x) = epoch(Date) + Dates.Day(unit(x))
restored(::Type{DateTime}, unit::Type, x) = epoch(DateTime) + Dates.Millisecond(unit(x))
restored(::Type{Time}, unit::Type, x) = epoch(Time) + Dates.Nanosecond(unit(x))
