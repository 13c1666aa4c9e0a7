"Statistics' `mean` as an operator of `IxView.reduce_groups`, and statistics without `missing`."
module IxViewStatisticsExt

using IxView: IxView, Nullable, known_elements, lazy, values_of
using Statistics: Statistics, mean

IxView.is_mean(::typeof(mean)) = true

# Statistics would divide a sum that leaves `missing` out by a length that does not.

Statistics.mean(A::Nullable; dims = :) = mean(identity, A; dims)

function Statistics.mean(f, A::Nullable; dims = :)
    values = values_of(f, A)
    values isa Nullable || return mean(values; dims)
    return sum(float, values; dims) ./ count(lazy.(.!ismissing.(values)); dims)
end

function of_known(statistic, A::Nullable, arguments...; keywords...)
    if get(keywords, :dims, :) !== (:)
        throw(ArgumentError("`$statistic` of an array with `Missing` takes no `dims`"))
    end
    known = Array(known_elements(A))
    return isempty(known) ? missing : statistic(known, arguments...; keywords...)
end

for name in (:var, :std, :median)
    @eval Statistics.$name(A::Nullable; kw...) = of_known(Statistics.$name, A; kw...)
end
for name in (:varm, :stdm)
    @eval Statistics.$name(A::Nullable, m::Number; kw...) = of_known(Statistics.$name, A, m; kw...)
end

# Which pairs to leave out is the caller's choice, so these are `missing` as for a `Vector`.
Statistics.cov(x::Nullable{1}; kw...) = Statistics.cov(Array(x); kw...)
const Known, Unknown = AbstractVector, Nullable{1}
for (X, Y) in ((Unknown, Known), (Known, Unknown), (Unknown, Unknown))
    @eval Statistics.cov(x::$X, y::$Y; kw...) = Statistics.cov(Array(x), Array(y); kw...)
end

end
