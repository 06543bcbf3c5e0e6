"""What is written for others to read: referees, funders and collaborators."""
