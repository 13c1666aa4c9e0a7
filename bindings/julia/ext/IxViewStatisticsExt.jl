"Statistics' `mean` as an operator of `IxView.reduce_groups`."
module IxViewStatisticsExt

using IxView: IxView
using Statistics: mean

IxView.is_mean(::typeof(mean)) = true

end
