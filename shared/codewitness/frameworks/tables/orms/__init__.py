"""One reader for each library. Each derives from `Orm`, and is listed in the parent package."""
