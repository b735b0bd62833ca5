"""The built-in kinds, by the names that [model] gives them."""

MODELS = {
    "gp": "campaign.models.gp:GaussianProcess",
    "lasso": "campaign.models.regressors:Lasso",
    "kernel_ridge": "campaign.models.regressors:KernelRidge",
    "svm": "campaign.models.regressors:SupportVectors",
    "neighbours": "campaign.models.regressors:Neighbours",
    "forest": "campaign.models.regressors:Forest",
    "boosting": "campaign.models.regressors:Boosting",
    "network": "campaign.models.regressors:Network",
    "consensus": "campaign.models.regressors:Consensus",
}
FEATURES = {
    "variance": "campaign.models.features.filters:Variance",
    "correlation": "campaign.models.features.filters:Correlation",
    "ftest": "campaign.models.features.selection:FTest",
    "forward": "campaign.models.features.selection:Forward",
    "rfe": "campaign.models.features.selection:Elimination",
    "lasso": "campaign.models.features.selection:LassoImportance",
    "trees": "campaign.models.features.selection:TreeImportance",
    "pca": "campaign.models.features.projection:PrincipalComponents",
    "kernel_pca": "campaign.models.features.projection:KernelComponents",
    "nmf": "campaign.models.features.projection:NonNegativeFactors",
    "lda": "campaign.models.features.projection:Discriminants",
    "vae": "campaign.models.features.autoencoder:Autoencoder",
}
