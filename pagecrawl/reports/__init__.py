"""What a person is told of a crawl file: the audit, the changes and the HTML report."""
