"""What is written for people: the marks table, feedback pages and the class report."""
