"""The Sampling tab: how sure is a fit?"""
