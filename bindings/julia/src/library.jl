# Finding libixview.

const SONAME = "libixview.so.1"

checkout()::String = dirname(dirname(dirname(@__DIR__)))

"Open the file named by `IXVIEW_LIBRARY`, or else the first of `places` that loads."
function open_library(
    places::Vector{String} = [SONAME, joinpath(checkout(), "build", "libixview.so")],
)::Ptr{Cvoid}
    named = get(ENV, "IXVIEW_LIBRARY", "")
    reasons = String[]
    for place in (isempty(named) ? places : [named])
        try
            return Libdl.dlopen(place)
        catch failure
            failure isa ErrorException || rethrow()
            push!(reasons, replace(failure.msg, '\n' => ": "))
        end
    end
    cause = isempty(named) ? "libixview was not found" : "IXVIEW_LIBRARY does not load"
    return error(
        "$cause. Build the library with `make -C $(checkout())`, ",
        "or set IXVIEW_LIBRARY to the path of a libixview.so.\n  ",
        join(reasons, "\n  "),
    )
end

"The version of the loaded library."
version()::VersionNumber = VersionNumber(unsafe_string(Raw.ixv_version_string()))

"How many threads large work on the CPU may use."
threads()::Int = Raw.ixv_threads()

"Set how many threads large work on the CPU may use. 0 restores the default."
set_threads(count::Integer)::Nothing = check(Raw.ixv_set_threads(count))
